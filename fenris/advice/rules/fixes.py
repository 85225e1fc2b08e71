from fenris.advice.rules import *  # noqa: F403  # MOVED
