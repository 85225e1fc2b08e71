"""The sustained regime: which days speak for the present habit."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import StrEnum
from fractions import Fraction
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple

from fenris.drives.rules.history import Aggregate, rate

RECENT_DAYS, RECENT_NEEDED = 7, 4
EARLIER_DAYS, EARLIER_NEEDED = 28, 14
LOOK_BACK = RECENT_DAYS + EARLIER_DAYS - 1
DIVERGENCE = 2
CONSECUTIVE_DATES = 3
REGIME_CAP_DAYS = 90
HORIZONS = (7, 28, 90)


class HabitDirection(StrEnum):
    UP = "up"
    DOWN = "down"


class HabitChange(NamedTuple):
    day: int
    direction: HabitDirection
    earlier_rate: Fraction  # of the 28 dates that it diverged from


def between(aggregates: Sequence[Aggregate], first: int, last: int) -> Sequence[Aggregate]:
    """The aggregates of the dates from `first` to `last`, both included."""
    day = attrgetter("day")
    start = bisect_left(aggregates, first, key=day)
    return aggregates[start : bisect_right(aggregates, last, key=day)]


def last_whole_day(aggregates: Sequence[Aggregate], today: int) -> int | None:
    return next((day.day for day in reversed(aggregates) if day.day < today), None)


def habit_changes(aggregates: Sequence[Aggregate], first: int, last: int) -> list[HabitChange]:
    """The changes dated from `first` to `last`."""
    # Starting a date early shows which run merely continues an older one.
    divergences = _divergences(aggregates, first - 1, last)
    changes = []
    for direction, run in groupby(range(first - 1, last + 1), key=divergences.get):
        dates = list(run)
        day = dates[0]
        if direction is not None and len(dates) >= CONSECUTIVE_DATES and day >= first:
            earlier = between(aggregates, day - LOOK_BACK, day - RECENT_DAYS)
            changes.append(HabitChange(day, direction, rate(earlier) or Fraction(0)))
    return changes


def regime(
    aggregates: Sequence[Aggregate], today: int, cap_days: int = REGIME_CAP_DAYS
) -> tuple[Sequence[Aggregate], HabitChange | None]:
    """Every aggregate since the newest habit change, and none older than the cap."""
    last = last_whole_day(aggregates, today)
    if last is None:
        return aggregates, None
    oldest = last - cap_days + 1
    changes = habit_changes(aggregates, oldest, last)
    change = changes[-1] if changes else None
    return between(aggregates, change.day if change else oldest, today), change


def regime_starts(
    aggregates: Sequence[Aggregate], first: int, last: int, cap_days: int
) -> dict[int, int]:
    """For each date from `first` to `last`, where `regime` began once that date was whole."""
    changes = habit_changes(aggregates, first - cap_days + 1, last)
    known_on = [change.day + CONSECUTIVE_DATES - 1 for change in changes]
    starts = {}
    for aggregate in between(aggregates, first, last):
        oldest, known = aggregate.day - cap_days + 1, bisect_right(known_on, aggregate.day)
        starts[aggregate.day] = max(oldest, changes[known - 1].day) if known else oldest
    return starts


def scenario_rates(aggregates: Sequence[Aggregate], today: int) -> dict[int, Fraction]:
    """The rate of each horizon that the history fills at least half of."""
    last = last_whole_day(aggregates, today)
    if last is None:
        return {}
    windows = {days: between(aggregates, last - days + 1, last) for days in HORIZONS}
    return {
        days: rate(window) or Fraction(0)
        for days, window in windows.items()
        if aggregates[0].day <= last - days + 1 and len(window) >= days / 2
    }


def _divergences(
    aggregates: Sequence[Aggregate], first: int, last: int
) -> dict[int, HabitDirection]:
    """The dates from `first` to `last` that can be tested and diverge."""
    near = between(aggregates, first - LOOK_BACK, last)
    days = [aggregate.day for aggregate in near]
    written = [0, *accumulate(aggregate.bytes for aggregate in near)]
    spans = [0, *accumulate(aggregate.span for aggregate in near)]
    found = {}
    for end, day in enumerate(days, 1):
        if day < first or day - LOOK_BACK < aggregates[0].day:
            continue
        start = bisect_left(days, day - LOOK_BACK)
        split = bisect_right(days, day - RECENT_DAYS)
        if end - split < RECENT_NEEDED or split - start < EARLIER_NEEDED:
            continue
        # The two rates, cross-multiplied so that the comparison is exact.
        recent = (written[end] - written[split]) * (spans[split] - spans[start])
        earlier = (written[split] - written[start]) * (spans[end] - spans[split])
        if recent > 0 and recent >= DIVERGENCE * earlier:
            found[day] = HabitDirection.UP
        elif earlier > 0 and DIVERGENCE * recent <= earlier:
            found[day] = HabitDirection.DOWN
    return found
