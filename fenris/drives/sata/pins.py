from fenris.drives.sata.recorder import *  # noqa: F403  # MOVED
