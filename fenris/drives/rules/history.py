"""A drive's past as the projection sees it, whether it came from readings or a day file."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from operator import gt
from typing import NamedTuple, TypeVar

from fenris.core.figures import GIB
from fenris.core.times import DAY
from fenris.drives.rules.health import UNREPORTED, Health, HealthEntry, updated
from fenris.drives.rules.heat import Temperature

T = TypeVar("T")

ROUNDING_BYTES = GIB
ROUNDING_PERCENT = 1
WARM_DAYS = 14
POOR_DAYS_ALLOWED = 2
GOOD_COVERAGE_SECONDS = DAY // 2


class Aggregate(NamedTuple):
    day: int
    bytes: int
    span: int  # seconds of this date that lie between readings
    covered: int | Fraction  # those of them in which the readings are close enough to trust


class History(NamedTuple):
    """Everything since the last identity change."""

    aggregates: tuple[Aggregate, ...] = ()
    warm_days: int = 0  # of the current segment, up to WARM_DAYS
    restarted_on: int | None = None  # the day of the counter decrease that began the segment
    counter: int | None = None
    carry: int = 0
    percent_used: int | None = None
    first_sights: tuple[tuple[int, int], ...] = ()  # each percentage, and the counter then
    health: tuple[HealthEntry, ...] = ()  # see health_changes
    newest: int | None = None
    blank: bool = False
    quarantined: bool = False
    temperatures: tuple[Temperature, ...] = ()  # the recent ones, on which heat is judged
    hot_hours: int | None = None  # as the machine that wrote a day file judged it

    @property
    def lifetime_bytes(self) -> int | None:
        return None if self.counter is None else self.counter + self.carry

    @property
    def restarted(self) -> bool:
        return self.restarted_on is not None

    @property
    def is_warm(self) -> bool:
        return self.warm_days >= WARM_DAYS


def rate(aggregates: Iterable[Aggregate]) -> Fraction | None:
    """Bytes a day; None where no time is spanned."""
    written = span = 0
    for aggregate in aggregates:
        written += aggregate.bytes
        span += aggregate.span
    return Fraction(written * DAY, span) if span else None


def warm_days(segment: Sequence[Aggregate]) -> int:
    """How near the segment is to some 14 days that include at most 2 poorly covered ones."""
    good = sum(day.covered >= GOOD_COVERAGE_SECONDS for day in segment)
    return min(len(segment), good + POOR_DAYS_ALLOWED, WARM_DAYS)


def is_decrease(before: int, after: int) -> bool:
    """Whether a counter fell by more than rounding explains."""
    drop = before - after
    return drop > 0 and (drop >= ROUNDING_BYTES or drop * 100 >= before * ROUNDING_PERCENT)


def without_glitches(
    series: Sequence[T], value: Callable[[T], int], falls: Callable[[int, int], bool] = is_decrease
) -> list[T]:
    """Without the items that are out of order with neighbours that are in order."""
    values = list(map(value, series))
    if values == sorted(values):
        return list(series)
    kept, before = [series[0]], values[0]
    for item, middle, after in zip(series[1:], values[1:], values[2:], strict=False):
        is_out_of_order = falls(before, middle) or falls(middle, after)
        if not is_out_of_order or falls(before, after):
            kept.append(item)
            before = middle
    return [*kept, series[-1]]


def first_sights(
    percentages: Sequence[int], counters: Sequence[int]
) -> tuple[tuple[int, int], ...]:
    """The two are of the same readings."""
    steady = without_glitches(range(len(percentages)), percentages.__getitem__, falls=gt)
    first = {percentages[index]: counters[index] for index in reversed(steady)}
    return tuple(sorted(first.items()))


def health_changes(log: Iterable[tuple[int, Health]]) -> tuple[HealthEntry, ...]:
    """From times and the health at each: the first and the last report of each state."""
    entries: list[HealthEntry] = []
    known = previous = UNREPORTED
    newest = 0
    for at, health in log:
        if health == UNREPORTED:
            continue
        if health is not previous and health != previous:
            state = updated(known, health)
            if state != known:
                entries += [HealthEntry(newest, known), HealthEntry(at, state)]
                known = state
        newest, previous = at, health
    if not entries:
        return ()
    entries.append(HealthEntry(newest, known))
    return tuple(entry for entry, _ in groupby(entries[1:]))  # the first is from before any report
