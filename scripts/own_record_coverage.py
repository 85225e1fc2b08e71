"""Prints what a drive's own record does to its range, on generated drives.

No public daily histories of SSDs are at hand, so this shows how the rule behaves under four
made-up habits, and not how often it is right on real drives.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from panel import interval

from fenris.core.figures import GB
from fenris.core.times import DAY
from fenris.drives.field.shipped import bands
from fenris.drives.rules.history import Aggregate, History
from fenris.drives.rules.projection import project
from fenris.drives.rules.ranges import MONTH_DAYS, RangeBand, RangeLevel, band_for, outcomes
from fenris.series.regime import REGIME_CAP_DAYS, rate

DRIVES, DAYS, TRIED_EVERY = 100, 730, 10
USUAL_BYTES = 30 * GB
DAILY_SPREAD = 0.5  # of the logarithm

# From the logarithm of yesterday's pace, as a multiple of the usual one, to today's.
Habit = Callable[[Random, float], float]
HABITS: dict[str, Habit] = {
    "Steady": lambda _random, _pace: 0,
    "30 times as much on 1 day in 50": lambda random, _: math.log(30) * (random.random() < 0.02),
    "Wanders by 10% a day": lambda random, pace: 0.99 * pace + random.gauss(0, 0.1),
    "A new pace every 60 days or so": lambda random, pace: (
        random.gauss(0, 1.2) if random.random() < 1 / 60 else pace
    ),
}


class Case(NamedTuple):
    multiple: float  # the rate of the next four weeks, over the forecast
    band: RangeBand


def generated(habit: Habit, random: Random) -> Iterator[Aggregate]:
    pace = 0.0
    for day in range(DAYS):
        pace = habit(random, pace)
        written = USUAL_BYTES * random.lognormvariate(pace, DAILY_SPREAD)
        yield Aggregate(day, round(written), DAY, DAY)


def cases(days: tuple[Aggregate, ...], *, with_record: bool) -> Iterator[Case]:
    """Yield a case for each tried day on which the drive's own record counts."""
    record = outcomes(days, 0, DAYS, REGIME_CAP_DAYS)
    for today in range(TRIED_EVERY, DAYS - MONTH_DAYS, TRIED_EVERY):
        evidence = project(History(days[:today]), today * DAY).evidence
        level, own = band_for(evidence, record, bands(), is_server=False)
        if level is RangeLevel.OWN_RECORD and evidence.rate:
            _, others = band_for(evidence, [], bands(), is_server=False)
            multiple = (rate(days[today : today + MONTH_DAYS]) or 0) / evidence.rate
            yield Case(float(multiple), own.band if with_record else others.band)


def coverage(drives: Sequence[list[Case]]) -> float:
    return fmean(band.low <= multiple <= band.high for drive in drives for multiple, band in drive)


def cell(drives: Sequence[list[Case]]) -> str:
    low, high = interval(drives, coverage)
    width = median(band.high / band.low for drive in drives for _, band in drive)
    return f"{coverage(drives):.0%} ({100 * low:.0f}-{100 * high:.0f}), {width:.1f}x"


def main() -> None:
    print("| Generated habit | Other drives alone | With its own record |\n|---|---|---|")
    for name, habit in HABITS.items():
        drives = [tuple(generated(habit, Random(seed))) for seed in range(DRIVES)]
        without = cell([list(cases(days, with_record=False)) for days in drives])
        with_own = cell([list(cases(days, with_record=True)) for days in drives])
        print(f"| {name} | {without} | {with_own} |")


if __name__ == "__main__":
    main()
