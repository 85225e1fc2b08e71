from fenris.recs.unread_files import *  # noqa: F403  # MOVED
