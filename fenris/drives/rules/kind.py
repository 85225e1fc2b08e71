from fenris.drives.rules.identity import *  # noqa: F403  # MOVED
