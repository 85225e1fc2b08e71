from fenris.drift.section import *  # noqa: F403  # MOVED
