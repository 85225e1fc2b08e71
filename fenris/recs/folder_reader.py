from fenris.recs.store.folder import *  # noqa: F403  # MOVED
