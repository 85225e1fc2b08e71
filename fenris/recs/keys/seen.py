from fenris.recs.keys.selected import *  # noqa: F403  # MOVED
