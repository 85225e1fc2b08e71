"""TODO"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import StrEnum
from fractions import Fraction
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple, Protocol, TypeVar

from fenris.core.times import DAY

RECENT_DAYS, RECENT_NEEDED = 7, 4
EARLIER_DAYS, EARLIER_NEEDED = 28, 14
LOOK_BACK = RECENT_DAYS + EARLIER_DAYS - 1
DIVERGENCE = 2
CONSECUTIVE_DATES = 3
REGIME_CAP_DAYS = 90
HORIZONS = (7, 28, 90)


class DailyAmount(Protocol):
    """How much of something one date had. A series of these is in order of date."""

    @property
    def day(self) -> int:
        """The date, in days since the epoch."""

    @property
    def amount(self) -> int: ...

    @property
    def span(self) -> int:
        """The seconds of the date over which the amount was measured."""


Daily = TypeVar("Daily", bound=DailyAmount)


class HabitDirection(StrEnum):
    UP = "up"
    DOWN = "down"


class HabitChange(NamedTuple):
    day: int
    direction: HabitDirection
    earlier_rate: Fraction  # of the 28 dates that it diverged from


def regime(
    series: Sequence[Daily], today: int, cap_days: int = REGIME_CAP_DAYS
) -> tuple[Sequence[Daily], HabitChange | None]:
    """Every daily since the newest habit change, and none older than the cap."""
    last = last_whole_day(series, today)
    if last is None:
        return series, None
    oldest = last - cap_days + 1
    changes = habit_changes(series, oldest, last)
    change = changes[-1] if changes else None
    return between(series, change.day if change else oldest, today), change


def rate(series: Iterable[DailyAmount]) -> Fraction | None:
    """Bytes a day; None where no time is spanned."""
    amount = span = 0
    for daily in series:
        amount += daily.amount
        span += daily.span
    return Fraction(amount * DAY, span) if span else None


def between(series: Sequence[Daily], first: int, last: int) -> Sequence[Daily]:
    """The series of the dates from `first` to `last`, both included."""
    day = attrgetter("day")
    start = bisect_left(series, first, key=day)
    return series[start : bisect_right(series, last, key=day)]


def last_whole_day(series: Sequence[DailyAmount], today: int) -> int | None:
    return next((day.day for day in reversed(series) if day.day < today), None)


def habit_changes(series: Sequence[DailyAmount], first: int, last: int) -> list[HabitChange]:
    """The changes dated from `first` to `last`."""
    # Starting a date early shows which run merely continues an older one.
    divergences = _divergences(series, first - 1, last)
    changes = []
    for direction, run in groupby(range(first - 1, last + 1), key=divergences.get):
        dates = list(run)
        day = dates[0]
        if direction is not None and len(dates) >= CONSECUTIVE_DATES and day >= first:
            earlier = between(series, day - LOOK_BACK, day - RECENT_DAYS)
            changes.append(HabitChange(day, direction, rate(earlier) or Fraction(0)))
    return changes


def regime_starts(
    series: Sequence[DailyAmount], first: int, last: int, cap_days: int
) -> dict[int, int]:
    """For each date from `first` to `last`, where `regime` began once that date was whole."""
    changes = habit_changes(series, first - cap_days + 1, last)
    known_on = [change.day + CONSECUTIVE_DATES - 1 for change in changes]
    starts = {}
    for daily in between(series, first, last):
        oldest, known = daily.day - cap_days + 1, bisect_right(known_on, daily.day)
        starts[daily.day] = max(oldest, changes[known - 1].day) if known else oldest
    return starts


def scenario_rates(series: Sequence[DailyAmount], today: int) -> dict[int, Fraction]:
    """The rate of each horizon that the history fills at least half of."""
    last = last_whole_day(series, today)
    if last is None:
        return {}
    windows = {days: between(series, last - days + 1, last) for days in HORIZONS}
    return {
        days: rate(window) or Fraction(0)
        for days, window in windows.items()
        if series[0].day <= last - days + 1 and len(window) >= days / 2
    }


def _divergences(series: Sequence[DailyAmount], first: int, last: int) -> dict[int, HabitDirection]:
    """The dates from `first` to `last` that can be tested and diverge."""
    near = between(series, first - LOOK_BACK, last)
    days = [daily.day for daily in near]
    amounts = [0, *accumulate(daily.amount for daily in near)]
    spans = [0, *accumulate(daily.span for daily in near)]
    found = {}
    for end, day in enumerate(days, 1):
        if day < first or day - LOOK_BACK < series[0].day:
            continue
        start = bisect_left(days, day - LOOK_BACK)
        split = bisect_right(days, day - RECENT_DAYS)
        if end - split < RECENT_NEEDED or split - start < EARLIER_NEEDED:
            continue
        # The two rates, cross-multiplied so that the comparison is exact.
        recent = (amounts[end] - amounts[split]) * (spans[split] - spans[start])
        earlier = (amounts[split] - amounts[start]) * (spans[end] - spans[split])
        if recent > 0 and recent >= DIVERGENCE * earlier:
            found[day] = HabitDirection.UP
        elif earlier > 0 and DIVERGENCE * recent <= earlier:
            found[day] = HabitDirection.DOWN
    return found
