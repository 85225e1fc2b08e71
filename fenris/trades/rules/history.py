from fenris.trades.rules.trade import *  # noqa: F403  # MOVED
