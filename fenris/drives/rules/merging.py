from fenris.drives.rules.days import *  # noqa: F403  # MOVED
