from fenris.drift.panel import *  # noqa: F403  # MOVED
