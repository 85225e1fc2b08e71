"""How far one figure of a drive's health has moved lately. An old, steady count has not."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from fenris.core.times import DAY
from fenris.drives.rules.health import Health, HealthEntry

Figure = Callable[[Health], int | None]


class CountAt(NamedTuple):
    at: int
    value: int


class ErrorGrowth(NamedTuple):
    total: int = 0  # the figure at the newest report
    seen: int = 0  # since the last report before the period, however long ago that was
    within: float = 0  # the period's share of that, taking growth between reports as even


def growth(log: Sequence[HealthEntry], figure: Figure, days: int) -> ErrorGrowth:
    """Over the days before the newest report."""
    period = days * DAY
    points = since(log, figure, 2 * period)
    if not points:
        return ErrorGrowth()
    start, total = log[-1].at - period, points[-1].value
    split = max(1, bisect_right(points, start, key=attrgetter("at")))
    # From the highest of the period before, or a figure that dipped would seem to grow.
    before = max(point.value for point in points[:split])
    if total <= before:
        return ErrorGrowth(total)
    last, first = points[split - 1], points[split]
    earlier_share = (start - last.at) / (first.at - last.at) if last.at < start else 0
    earlier = max(0, min(first.value, total) - before) * earlier_share
    return ErrorGrowth(total, total - before, total - before - earlier)


def since(log: Sequence[HealthEntry], figure: Figure, seconds: int) -> list[CountAt]:
    """The figure's values in the time before the newest report, from the one that held then."""
    if not log:
        return []
    first = max(0, bisect_right(log, log[-1].at - seconds, key=attrgetter("at")) - 1)
    return [
        CountAt(at, value) for at, health in log[first:] if (value := figure(health)) is not None
    ]
