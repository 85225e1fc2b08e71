from fenris.drives.rules.health_figures import *  # noqa: F403  # MOVED
