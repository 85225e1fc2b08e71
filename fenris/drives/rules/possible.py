"""Checks that treat an impossible figure as unknown, whichever source gave it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from fenris.core.figures import GB, PB, TB
from fenris.core.times import HOUR
from fenris.drives.rules.history import History
from fenris.drives.rules.identity import FASTEST_WRITES

MOST_HOURS = 250_000  # 28 years
# A drive write is the capacity written once, and a point is 1% of wear.
POINTS_WHEN_NEW = 10
POINTS_A_DRIVE_WRITE = 5  # the weakest real NVMe drive that is half worn takes 3.3
HOURS_A_POINT = 1000  # some server drives count their age as wear
HOURS_IF_UNKNOWN = 50_000
SMALLEST_DRIVE: int = 8 * GB
MOST_DRIVE_WRITES = 1_000_000  # five times the highest rating that is sold
DOUBTED_FROM: int = PB  # below this, the hours or the capacity are likelier to be wrong

_CAPACITY = re.compile(r"(?<![a-z0-9.])(\d{1,4}(?:\.\d\d?)?) ?(gb|tb)(?![a-z0-9])", re.IGNORECASE)


class ReportedFigure(Enum):
    HOURS = auto()
    TOTAL = auto()
    WEAR = auto()


class Believed(NamedTuple):
    """A drive's figures, with the impossible ones set apart."""

    history: History
    power_on_hours: int | None
    impossible: dict[ReportedFigure, int]  # what was given instead


def believed(history: History, hours: int | None, capacity: int | None) -> Believed:
    """Return a drive's newest figures, without those that can't be true."""
    impossible = {}
    if hours and possible_hours(hours) is None:
        impossible[ReportedFigure.HOURS], hours = hours, None
    total, used = history.lifetime_bytes, history.percent_used
    if total and not _can_have_written(total, hours, capacity):
        impossible[ReportedFigure.TOTAL] = total
        history = history._replace(counter=None, carry=0, first_sights=())
    elif total and used and used > _most_wear(total, hours, capacity):
        impossible[ReportedFigure.WEAR] = used
        history = history._replace(percent_used=None, first_sights=())
    return Believed(history, hours, impossible)


def possible_hours(hours: int | None) -> int | None:
    return hours if hours is not None and hours <= MOST_HOURS else None


def capacity_in_name(model: str | None) -> int | None:
    """Return the capacity that a model's name spells out, as in `Acme N1 1TB`."""
    if named := _CAPACITY.search(model or ""):
        unit: int = TB if named[2].lower() == "tb" else GB
        return round(float(named[1]) * unit)
    return None


def _can_have_written(total: int, hours: int | None, capacity: int | None) -> bool:
    is_too_fast = bool(hours) and total > ((hours or 0) + 1) * HOUR * FASTEST_WRITES
    is_too_often = bool(capacity) and total > (capacity or 0) * MOST_DRIVE_WRITES
    return total <= DOUBTED_FROM or not (is_too_fast or is_too_often)


def _most_wear(total: int, hours: int | None, capacity: int | None) -> int:
    by_writes = total * POINTS_A_DRIVE_WRITE // (capacity or SMALLEST_DRIVE)
    by_age = (HOURS_IF_UNKNOWN if hours is None else hours) // HOURS_A_POINT
    return POINTS_WHEN_NEW + by_writes + by_age
