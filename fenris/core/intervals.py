from fenris.core.figures import *  # noqa: F403  # MOVED
