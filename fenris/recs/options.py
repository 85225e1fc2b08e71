from fenris.recs.lookup import *  # noqa: F403  # MOVED
