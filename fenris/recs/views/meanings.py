from fenris.recs.views.wording import *  # noqa: F403  # MOVED
