from fenris.linux.records import *  # noqa: F403  # MOVED
