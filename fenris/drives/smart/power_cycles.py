from fenris.drives.smart.ata_health import *  # noqa: F403  # MOVED
