from fenris.drives.rules.health_figures import *  # noqa: F403  # MOVED
from fenris.drives.rules.symptoms import *  # noqa: F403  # MOVED
