from fenris.drift.detector import *  # noqa: F403  # MOVED
