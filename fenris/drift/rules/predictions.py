from fenris.drift.rules.accuracy import *  # noqa: F403  # MOVED
