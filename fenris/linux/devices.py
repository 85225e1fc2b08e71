from fenris.linux.mounts import *  # noqa: F403  # MOVED
