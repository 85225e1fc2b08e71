from fenris.core.system import *  # noqa: F403  # MOVED
