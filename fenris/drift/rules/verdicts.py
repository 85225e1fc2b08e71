from fenris.drift.rules.lift import *  # noqa: F403  # MOVED
