from fenris.tables.columns import *  # noqa: F403  # MOVED
