from fenris.drives.smart.excluded_models import *  # noqa: F403  # MOVED
