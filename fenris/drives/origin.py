"""Where a reading comes from: its source, its machine and its device."""

import os
from enum import StrEnum


class Source(StrEnum):
    """A source of readings. Each value is shown to the user, and stored with the drive."""

    SMARTCTL = "smartctl"
    SERVICE = "the system service"
    UDISKS = "udisks"
    KERNEL = "the kernel's counter"
    IMPORT = "an import"
    PROMETHEUS = "Prometheus"
    DAY_FILE = "a day file"


def host_name() -> str:
    return os.uname().nodename


def is_behind_controller(path: str | None) -> bool:
    """Return whether a path names a drive behind RAID, like `/dev/bus/0 [megaraid,3]`."""
    return (path or "").endswith("]")
