from fenris.drives.machine.sampling import *  # noqa: F403  # MOVED
