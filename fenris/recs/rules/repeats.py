from fenris.recs.rules.queue import *  # noqa: F403  # MOVED
