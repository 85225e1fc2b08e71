"""This module recalls which model is at each path, so that an unsafe drive is asked only once."""

import time
from collections.abc import Iterable

from fenris.drives.machine.platform import Platform
from fenris.drives.origin import host_name
from fenris.drives.store.drive_records import DriveRecord


def known_models(records: Iterable[DriveRecord], platform: Platform, now: int) -> dict[str, str]:
    """Only readings of this boot count, because a path may since have passed to another drive."""
    uptime = platform.uptime()
    booted = now - (uptime.since_boot if uptime else time.monotonic())
    here = (record for record in records if record.attached and record.host == host_name())
    return {r.path: r.model for r in here if r.path and r.model and (r.newest or 0) >= booted}
