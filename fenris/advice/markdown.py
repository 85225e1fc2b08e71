from fenris.advice.texts import *  # noqa: F403  # MOVED
