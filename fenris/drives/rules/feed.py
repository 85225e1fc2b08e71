from fenris.drives.rules.power import *  # noqa: F403  # MOVED
