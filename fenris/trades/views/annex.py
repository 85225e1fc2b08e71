from fenris.trades.views.trade import *  # noqa: F403  # MOVED
