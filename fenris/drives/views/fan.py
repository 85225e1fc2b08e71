"""A drive's wear so far, and the range ahead as a fan that ends at 100% of its endurance."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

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
    days: float  # from today; the past is negative
    used: float


def wear_fan(drive: Drive) -> Iterator[Chart]:
    look = drive.first_look
    found = look.range if look else drive.range
    middle = look.days if look else drive.projection.lifespan_days
    if not (found and middle and found.days_low is not None):
        return
    past = _past(drive)
    used, start = past[-1].used, past[0].days
    end = min(found.days_high or WITH_NO_END * float(middle), LONGEST_YEARS * YEAR_DAYS)

    def ahead(days: float, lifespan: float | None) -> float:
        if lifespan is None:
            return used
        return FULL if days >= lifespan else used + (FULL - used) * days / lifespan

    labels, values, spreads = [], list[float | None](), list[ChartRange | None]()
    for step in range(POINTS + 1):
        days = start + (end - start) * step / POINTS
        date = date_of(drive.projection.evidence.now // DAY + round(days))
        labels.append(f"{date:%b %Y}" if end - start < MONTHS_SHOWN_DAYS else f"{date:%Y}")
        if days <= 0:
            values.append(_used_at(past, days))
            spreads.append(None)
        else:
            values.append(ahead(days, float(middle)) if days <= middle else None)
            spreads.append(ChartRange(ahead(days, found.days_high), ahead(days, found.days_low)))
    yield Chart(TITLE, labels, values, FULL, bars=False, spreads=spreads)


def _past(drive: Drive) -> list[FanPoint]:
    """In the measure of its baseline: its own wear figure, or else bytes."""
    evidence, history = drive.projection.evidence, drive.history
    today, points = evidence.now / DAY, []
    if evidence.baseline and evidence.baseline.kind is BaselineKind.IMPLIED:
        used = float(history.percent_used or 0)
        seen = [(r.at / DAY, r.percent_used) for r in drive.readings]
        seen += [(row.day, row.percent_used) for row in drive.rows]
        points = [FanPoint(day - today, p) for day, p in seen if p is not None and p <= used]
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


def _used_at(past: list[FanPoint], days: float) -> float:
    index = bisect_right(past, days, key=lambda point: point.days)
    if index == len(past):
        return past[-1].used
    before, after = past[index - 1], past[index]
    share = (days - before.days) / (after.days - before.days)
    return before.used + share * (after.used - before.used)
