from fenris.drives.field.shipped import *  # noqa: F403  # MOVED
