from fenris.writers.rules.attribution import *  # noqa: F403  # MOVED
