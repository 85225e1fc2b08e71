from fenris.drives.importers.formats import *  # noqa: F403  # MOVED
