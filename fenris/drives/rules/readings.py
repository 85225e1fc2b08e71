from fenris.drives.rules.history import *  # noqa: F403  # MOVED
