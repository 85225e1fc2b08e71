"""Measure the shipped ranges on the panel's held-out half, as the tables of docs/measurements.md.

    python scripts/range_coverage.py PANEL [--fit-half]

`--fit-half` measures on the drives that the table was fitted on, which is the half to tune on.
"""

import argparse
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from panel import interval, is_held_out, series
from range_cases import Case, cases_of
from range_table import speaks_for_its_level
from weighted import Outcome, quantile, share_within, weighed

from fenris.drives.field.shipped import bands
from fenris.drives.rules.ranges import (
    DRIFT_DAYS,
    RangeBand,
    RangeLevel,
    has_seen_wear,
    lifespan_ends,
    time_band,
)

QUIET_BYTES = 2 * 10**9
FEWEST_DRIVES = 20
MEDIAN = 0.5
HEADER = """\
| Level | Drives | In range | Width | Error | The shortcut's error |
|---|---|---|---|---|---|"""


class Trial(NamedTuple):
    drive: str
    forecast: float
    low: float
    high: float
    shortcut: float | None
    actual: float
    censored: bool = False

    @property
    def place(self) -> Outcome:
        """The outcome, on a scale that keeps its order and puts the range from 0 to 1."""
        if self.high == math.inf:
            return Outcome((self.actual - self.low) / (self.actual + self.low), self.censored)
        return Outcome((self.actual - self.low) / (self.high - self.low), self.censored)


def month_on(case: Case) -> Trial | None:
    return _rate_trial(case, _band(case), case.month_on)


def year_on(case: Case) -> Trial | None:
    time = time_band(_band(case), DRIFT_DAYS, bands(is_server=case.is_server).drift)
    return _rate_trial(case, RangeBand(1 / time.high, 1 / time.low), case.year_on)


def further_wear(case: Case, *, seen: bool) -> Trial | None:
    wear = case.wear
    if wear is None or has_seen_wear(wear.evidence.history) != seen:
        return None
    low, high = lifespan_ends(
        wear.evidence, case.rate, _band(case), bands(is_server=case.is_server)
    )
    return Trial(
        case.drive,
        wear.forecast,
        low or 0,
        high or math.inf,
        wear.shortcut,
        wear.days,
        wear.censored,
    )


def _band(case: Case) -> RangeBand:
    return bands(is_server=case.is_server).around(case.rate, case.level).band


def _rate_trial(case: Case, band: RangeBand, actual: float | None) -> Trial | None:
    if actual is None:
        return None
    low, high = case.rate * band.low, case.rate * band.high
    return Trial(case.drive, case.rate, low, high, case.shortcut, actual)


def _is_at(level: RangeLevel, case: Case) -> bool:
    return case.level is level and speaks_for_its_level(case)


def _is_consumer(case: Case) -> bool:
    return case.level is not RangeLevel.SERVER and not case.in_hosting


QUESTIONS: dict[str, Callable[[Case], Trial | None]] = {
    "The rate, 28 days on or more": month_on,
    "The rate, a year on or more": year_on,
    "The time to 2 more points, with 2 seen": partial(further_wear, seen=True),
    "The time to 2 more points, with fewer seen": partial(further_wear, seen=False),
}
GROUPS: dict[str, Callable[[Case], bool]] = {
    "Young": partial(_is_at, RangeLevel.YOUNG),
    "Warm": partial(_is_at, RangeLevel.WARM),
    "Steady": partial(_is_at, RangeLevel.STEADY),
    "Server": partial(_is_at, RangeLevel.SERVER),
    "Warm or steady": lambda case: _is_consumer(case) and case.level is not RangeLevel.YOUNG,
    "Consumer, under 2 GB a day": lambda case: _is_consumer(case) and case.rate < QUIET_BYTES,
    "Consumer models in hosting": lambda case: case.in_hosting and not case.is_server,
    "Server models elsewhere": lambda case: case.level is RangeLevel.SERVER and not case.in_hosting,
}


def row(name: str, trials: Sequence[Trial]) -> str:
    places = weighed([(trial.drive, trial.place) for trial in trials])
    widths = weighed([(trial.drive, Outcome(trial.high / trial.low)) for trial in trials])
    width = quantile(widths, MEDIAN)
    # A censored time has no error, so the errors of wear speak only for drives that got there.
    known = [trial for trial in trials if trial.shortcut is not None and not trial.censored]
    is_open = not math.isfinite(width)
    cells = (
        name,
        f"{len(places):,}",
        _percent(places, partial(share_within, low=0, high=math.inf if is_open else 1)),
        "open" if is_open else f"{width:.1f}x",
        _error(known, lambda trial: trial.forecast),
        _error(known, lambda trial: trial.shortcut or 0),
    )
    return f"| {' | '.join(cells)} |"


def _error(trials: Sequence[Trial], guess: Callable[[Trial], float]) -> str:
    def error(trial: Trial) -> Outcome:
        return Outcome(abs(guess(trial) / trial.actual - 1) if trial.actual else math.inf)

    drives = weighed([(trial.drive, error(trial)) for trial in trials])
    return _percent(drives, partial(quantile, share=MEDIAN))


def _percent(
    drives: Sequence[Sequence[Outcome]], figure: Callable[[Sequence[Sequence[Outcome]]], float]
) -> str:
    low, high = interval(drives, figure)
    return f"{figure(drives):.0%} ({100 * low:.0f}-{100 * high:.0f})"


def main(folder: Path, *, held_out: bool) -> None:
    half = (rows for rows in series(folder) if is_held_out(rows[0].drive) == held_out)
    cases = [case for rows in half for case in cases_of(rows)]
    for question, trial_of in QUESTIONS.items():
        print(f"\n{question}:\n\n{HEADER}")
        for name, belongs in GROUPS.items():
            trials = [trial for case in cases if belongs(case) and (trial := trial_of(case))]
            if len({trial.drive for trial in trials}) >= FEWEST_DRIVES:
                print(row(name, trials))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panel", type=Path)
    parser.add_argument("--fit-half", action="store_true")
    arguments = parser.parse_args()
    main(arguments.panel, held_out=not arguments.fit_half)
