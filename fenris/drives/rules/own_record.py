from fenris.drives.rules.ranges import *  # noqa: F403  # MOVED
