from fenris.databases.table_sources import *  # noqa: F403  # MOVED
