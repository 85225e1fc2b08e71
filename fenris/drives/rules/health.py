"""The figures that a drive gives about its health, heat and wear, and how they move.

They show beside the projection and never change it. `symptoms.py` judges them.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fenris.core.times import DAY, HOUR

# These fields count faults of the drive itself. Each has its name in the singular.
ERROR_COUNTS = {
    "media_errors": "media error",
    "uncorrectable": "uncorrectable sector",
    "pending": "pending sector",
    "reallocated": "reallocated sector",
}

SSD_LIMIT, HARD_DISK_LIMIT = 70, 55  # °C, for a drive that states none
NO_SENSOR = 99  # some drives give this and nothing else
LASTING_SECONDS = HOUR
LASTING_READINGS = 3
# Heat is judged on this much time, so a drive that is hot each afternoon raises one alert.
RECENT_SECONDS = DAY

EMMC = "eMMC"
EMMC_STEP = 10
WORN_OUT = 100


class Health(NamedTuple):
    """What a drive reports about its own health. A figure that it does not give is None."""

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


class HealthEntry(NamedTuple):
    at: int
    health: Health


class Temperature(NamedTuple):
    at: int
    celsius: int


class Worn(NamedTuple):
    """The percentage of endurance used, as a range whose high end may be open."""

    low: int
    high: int | None

    @property
    def text(self) -> str:
        if self.high is None:
            return f"over {self.low}%"
        return f"{self.low}%" if self.low == self.high else f"{self.low}% to {self.high}%"


Figure = Callable[[Health], int | None]


class CountAt(NamedTuple):
    at: int
    value: int


class ErrorGrowth(NamedTuple):
    """How far one figure of a drive's health has grown in a period."""

    total: int = 0  # the figure at the newest report
    seen: int = 0  # since the last report before the period, however long ago that was
    within: float = 0  # the period's share of that, taking growth between reports as even


def updated(known: Health, report: Health) -> Health:
    """Return the known health, updated with the figures that a report gives.

    Sources differ in what they give, so a figure stands until another is reported. The warning and
    the self-assessment are one verdict, so either replaces both.
    """
    if report.critical_warning is not None or report.failing is not None:
        known = known._replace(critical_warning=None, failing=None)
    return Health._make(old if new is None else new for old, new in zip(known, report, strict=True))


def heat_limit(own: int | None, *, spins: bool) -> int:
    """Return the drive's own temperature limit, or the usual one for its kind."""
    return own or (HARD_DISK_LIMIT if spins else SSD_LIMIT)


def hot_seconds(recent: Sequence[Temperature], limit: int) -> int:
    """Return the length of the longest lasting run of readings at or over the limit, or 0.

    A short run does not count, because any large copy gives a hot reading.
    """
    if all(each.celsius == NO_SENSOR for each in recent):
        return 0
    runs = [list(run) for is_hot, run in groupby(recent, lambda t: t.celsius >= limit) if is_hot]
    spans = [run[-1].at - run[0].at for run in runs if len(run) >= LASTING_READINGS]
    return max((span for span in spans if span >= LASTING_SECONDS), default=0)


def worn(percent_used: int | None, firmware: str | None) -> Worn | None:
    """Return how worn a drive is. An eMMC gives only a range, whose low end is stored.

    No store has a field for the kind of a drive, so an eMMC is known by its firmware's name.
    """
    if percent_used is None:
        return None
    if (firmware or "").partition(" ")[0] != EMMC:
        return Worn(percent_used, percent_used)
    return Worn(percent_used, None if percent_used >= WORN_OUT else percent_used + EMMC_STEP)


def growth(log: Sequence[HealthEntry], figure: Figure, days: int) -> ErrorGrowth:
    """Return how far a figure grew in the days before the newest report."""
    period = days * DAY
    points = since(log, figure, 2 * period)
    if not points:
        return ErrorGrowth()
    start, total = log[-1].at - period, points[-1].value
    split = max(1, bisect_right(points, start, key=attrgetter("at")))
    # Growth counts from the earlier peak, or a figure that dipped and recovered would seem to grow.
    before = max(point.value for point in points[:split])
    if total <= before:
        return ErrorGrowth(total)
    last, first = points[split - 1], points[split]
    earlier_share = (start - last.at) / (first.at - last.at) if last.at < start else 0
    earlier = max(0, min(first.value, total) - before) * earlier_share
    return ErrorGrowth(total, total - before, total - before - earlier)


def since(log: Sequence[HealthEntry], figure: Figure, seconds: int) -> list[CountAt]:
    """Return a figure's values in the last seconds of the log, from the one that held then."""
    if not log:
        return []
    first = max(0, bisect_right(log, log[-1].at - seconds, key=attrgetter("at")) - 1)
    return [
        CountAt(at, value) for at, health in log[first:] if (value := figure(health)) is not None
    ]
