from fenris.value.rules.proposals import *  # noqa: F403  # MOVED
