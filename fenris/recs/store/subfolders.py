from fenris.recs.store.walk import *  # noqa: F403  # MOVED
