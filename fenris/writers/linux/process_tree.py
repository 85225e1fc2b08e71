from fenris.writers.linux.processes import *  # noqa: F403  # MOVED
