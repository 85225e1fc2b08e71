from fenris.service.units import *  # noqa: F403  # MOVED
