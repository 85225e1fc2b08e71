from fenris.tables.json_records import *  # noqa: F403  # MOVED
