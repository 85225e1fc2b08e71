from fenris.drives.views.detail import *  # noqa: F403  # MOVED
