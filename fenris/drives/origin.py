"""Where a reading comes from."""

import os
from enum import StrEnum


class Source(StrEnum):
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
    """Such a drive shares its device with others, and is named like `/dev/bus/0 [megaraid,3]`."""
    return (path or "").endswith("]")
