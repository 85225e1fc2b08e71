from fenris.databases.polling import *  # noqa: F403  # MOVED
