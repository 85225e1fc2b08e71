from fenris.core.threads import *  # noqa: F403  # MOVED
