"""A drive's own opinion of itself. It shows beside the projection and never moves it."""

from enum import StrEnum
from typing import NamedTuple


class Health(NamedTuple):
    critical_warning: int | None = None  # NVMe's bit mask
    spare: int | None = None
    spare_threshold: int | None = None
    media_errors: int | None = None
    failing: bool | None = None  # the overall self-assessment
    reallocated: int | None = None  # these three count sectors, or blocks of flash
    pending: int | None = None
    uncorrectable: int | None = None
    crc_errors: int | None = None  # on the cable


UNREPORTED = Health()
# These fields count faults of the drive itself. Each has its name in the singular.
ERROR_COUNTS = {
    "media_errors": "media error",
    "uncorrectable": "uncorrectable sector",
    "pending": "pending sector",
    "reallocated": "reallocated sector",
}


class HealthEntry(NamedTuple):
    at: int
    health: Health


class Symptom(StrEnum):
    FAILING = "failing"
    CRITICAL_WARNING = "critical_warning"
    SPARE_LOW = "spare_low"
    SPARE_FALLING = "spare_falling"
    MEDIA_ERRORS = "media_errors"
    SECTORS_GROWING = "sectors_growing"
    WORN = "worn"
    HOT = "hot"
    LINK_ERRORS = "link_errors"
    FIRMWARE = "firmware"


def updated(known: Health, report: Health) -> Health:
    """Sources differ in what they give, so a figure stands until another is reported.

    The warning and the self-assessment are one verdict: either replaces both.
    """
    if report.critical_warning is not None or report.failing is not None:
        known = known._replace(critical_warning=None, failing=None)
    return Health._make(old if new is None else new for old, new in zip(known, report, strict=True))
