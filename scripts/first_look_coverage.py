"""Measure the first look on the panel's held-out half, as the tables of docs/measurements.md.

    python scripts/first_look_coverage.py PANEL [--fit-half]

`--fit-half` measures on the drives that the table was fitted on, which is the half to tune on.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from first_look_table import Case, cases_in
from range_cases import wear_after
from range_coverage import FEWEST_DRIVES, HEADER, Trial, row

from fenris.core.times import DAY_HOURS, HOUR
from fenris.drives.field.shipped import bands, fits
from fenris.drives.rules.first_look import FirstLookFit
from fenris.drives.rules.history import history_of
from fenris.drives.rules.identity import is_server
from fenris.drives.rules.power import Power, PowerHabit, Uptime, power_habit
from fenris.drives.rules.projection import project
from fenris.drives.rules.ranges import MONTH_DAYS, lifespan_ends

Group = list[tuple[Case, PowerHabit]]


def month_on(case: Case, fit: FirstLookFit) -> Trial | None:
    actual = case.rate_until(MONTH_DAYS)
    if actual is None:
        return None
    rate, band = fit.middle * case.while_on, fit.around(case.while_on)
    hours = case.row.power_on_hours
    shortcut = DAY_HOURS * (case.row.written or 0) / hours if hours else None
    return Trial(case.row.drive, rate, rate * band.low, rate * band.high, shortcut, actual)


def further_wear(case: Case, fit: FirstLookFit) -> Trial | None:
    rate, now = fit.middle * case.while_on, case.row.reading
    evidence = project(history_of([now]), now.at).evidence
    wear = wear_after(evidence._replace(rate=Fraction(rate)), now, case.later)
    if wear is None:
        return None
    table = bands(is_server=is_server(case.row.model))
    ends = lifespan_ends(wear.evidence, rate, fit.around(case.while_on), table)
    low, high = ends.low or 0, ends.high or math.inf
    return Trial(case.row.drive, wear.forecast, low, high, wear.shortcut, wear.days, wear.censored)


QUESTIONS: dict[str, Callable[[Case, FirstLookFit], Trial | None]] = {
    "The rate, 28 days on or more": month_on,
    "The time to 2 more points": further_wear,
}


def was_always_on(case: Case) -> bool:
    """Return whether the hours gained since the reading before, taken as an uptime, say so."""
    now, before = case.row, case.before
    if before is None or before.power_on_hours is None:
        return False
    passed = (now.at or 0) - (before.at or 0)
    awake = ((now.power_on_hours or 0) - before.power_on_hours) * HOUR
    return power_habit(Power(None, uptime=Uptime(passed, awake))) is PowerHabit.ALWAYS_ON


def groups(cases: Sequence[Case]) -> Iterator[tuple[str, Group]]:
    told = [(case, power_habit(case.power)) for case in cases]
    others = [(case, habit) for case, habit in told if not case.row.in_hosting]
    yield "All outside hosting", others
    yield "The same, without their power cycles", [(c, PowerHabit.UNKNOWN) for c, _ in others]
    for each in PowerHabit:
        name = each.replace("_", " ").capitalize()
        yield name, [(case, habit) for case, habit in others if habit is each]
    yield "Always on, by uptime", [(c, PowerHabit.ALWAYS_ON) for c, _ in others if was_always_on(c)]
    yield "Hosting servers", [(case, habit) for case, habit in told if case.row.in_hosting]


def main(folder: Path, *, held_out: bool) -> None:
    cases = list(cases_in(folder, held_out=held_out))
    for question, trial_of in QUESTIONS.items():
        print(f"\n{question}:\n\n{HEADER}")
        for name, group in groups(cases):
            trials = [trial for case, habit in group if (trial := trial_of(case, fits()[habit]))]
            if len({trial.drive for trial in trials}) >= FEWEST_DRIVES:
                print(row(name, trials))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panel", type=Path)
    parser.add_argument("--fit-half", action="store_true")
    arguments = parser.parse_args()
    main(arguments.panel, held_out=not arguments.fit_half)
