from fenris.core.state.schema import *  # noqa: F403  # MOVED
