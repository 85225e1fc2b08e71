from fenris.writers.store import *  # noqa: F403  # MOVED
