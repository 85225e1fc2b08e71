from fenris.core.files import *  # noqa: F403  # MOVED
