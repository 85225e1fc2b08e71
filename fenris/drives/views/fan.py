"""A drive's wear so far, and the range ahead as a fan that ends at 100% of its endurance."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fenris.core.figures import LONGEST_YEARS
from fenris.core.times import DAY, DAY_HOURS, YEAR_DAYS, date_of
from fenris.drives.drive import Drive
from fenris.drives.rules.baseline import BaselineKind
from fenris.ui.document import Chart, ChartRange

POINTS = 240  # more than a screen has columns
FULL = 100
WITH_NO_END = 2  # times the lifespan, is how far ahead the chart goes
MONTHS_SHOWN_DAYS = 6 * YEAR_DAYS
TITLE = "Percent of its endurance used: so far, and the likely range ahead"


class FanPoint(NamedTuple):
    """The percent of its endurance that a drive had used on a day."""

    days: float  # from today; the past is negative
    used: float


def wear_fan(drive: Drive) -> Iterator[Chart]:
    """Yield the chart, unless the drive has no lifespan with a range."""
    look = drive.first_look
    found = look.range if look else drive.range
    middle = look.days if look else drive.projection.lifespan_days
    if not (found and middle and found.days_low is not None):
        return
    past = _past(drive)
    used, start = past[-1].used, past[0].days
    end = min(found.days_high or WITH_NO_END * float(middle), LONGEST_YEARS * YEAR_DAYS)

    days = start + (end - start) * np.arange(POINTS + 1) / POINTS
    so_far = np.interp(days[days <= 0], *np.array(past).T)
    ahead = days[days > 0]

    likely = _used_ahead(ahead[ahead <= float(middle)], used, float(middle))
    values: list[float | None] = [*so_far.tolist(), *likely]
    values += [None] * (len(days) - len(values))
    slowest = _used_ahead(ahead, used, found.days_high)
    fastest = _used_ahead(ahead, used, found.days_low)
    spreads = [*[None] * len(so_far), *map(ChartRange, slowest, fastest)]

    today = drive.projection.evidence.now // DAY
    date_format = "%b %Y" if end - start < MONTHS_SHOWN_DAYS else "%Y"
    labels = [date_of(today + round(day)).strftime(date_format) for day in days.tolist()]
    yield Chart(TITLE, labels, values, FULL, bars=False, spreads=spreads)


def _used_ahead(days: NDArray[np.floating], used: float, lifespan: float | None) -> list[float]:
    """Return the percent used on each day, on a straight line to 100% at the end of a lifespan."""
    if lifespan is None:
        return [used] * len(days)
    percents: list[float] = np.interp(days, [0, lifespan], [used, FULL]).tolist()
    return percents


def _past(drive: Drive) -> list[FanPoint]:
    """Return the drive's wear so far, by its own figure or by bytes, as its baseline goes."""
    evidence, history = drive.projection.evidence, drive.history
    today, points = evidence.now / DAY, []
    if evidence.baseline and evidence.baseline.kind is BaselineKind.IMPLIED:
        used = float(history.percent_used or 0)
        seen = [(r.at / DAY, r.percent_used) for r in drive.readings]
        seen += [(row.day, row.percent_used) for row in drive.rows]
        points = [FanPoint(day - today, p) for day, p in seen if p is not None and p <= used]
        points.sort(key=attrgetter("days"))
    else:
        written = history.lifetime_bytes or 0
        remaining = (evidence.baseline.remaining if evidence.baseline else None) or 1
        endurance = written + remaining
        used = FULL * written / endurance
        for day in reversed(history.aggregates):
            written = max(0, written - day.bytes)
            points.append(FanPoint(day.day - today, FULL * written / endurance))
        points.reverse()
    # It was new at least as long ago as it has been on.
    new = FanPoint(-(drive.power_on_hours or 0) / DAY_HOURS, 0)
    if not points or new.days < points[0].days:
        points.insert(0, new)
    return [*(point for point in points if point.days < 0), FanPoint(0, used)]
