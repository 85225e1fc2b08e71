from fenris.core.secrets import *  # noqa: F403  # MOVED
