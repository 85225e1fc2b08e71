from fenris.core.shell import *  # noqa: F403  # MOVED
