from fenris.trades.section import *  # noqa: F403  # MOVED
