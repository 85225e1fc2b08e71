from fenris.value.views.detail import *  # noqa: F403  # MOVED
