"""Derive fenris/drives/field/bands.csv from the panel's fit half.

    python scripts/range_table.py PANEL > fenris/drives/field/bands.csv

`range_coverage.py` measures it on the other half.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from panel import CREDIT, is_held_out, series
from range_cases import Case, cases_of
from weighted import Outcome, quantile, weighed

from fenris.drives.field.shipped import SERVER_PREFIX
from fenris.drives.rules.ranges import (
    EXACT,
    NEW_WRITER_BYTES,
    Bands,
    Fitted,
    RangeBand,
    RangeLevel,
    has_seen_wear,
    time_band,
)

TAIL = 0.1
INSIDE = 1e-6  # keeps the order of the outcomes inside a band, which censoring needs
LEVELS = (RangeLevel.YOUNG, RangeLevel.WARM, RangeLevel.STEADY, RangeLevel.SERVER)


def speaks_for_its_level(case: Case) -> bool:
    """Return whether a case counts. Steady hosting servers would swamp the consumer levels."""
    return case.level is RangeLevel.SERVER or not case.in_hosting


def unexplained(multiple: float, band: RangeBand) -> float:
    """Return the end that a second band needs for the two combined to reach this multiple."""
    if multiple == 0:
        return 0 if band.low else 1
    error = math.log(multiple)
    end = band.high if multiple > 1 else band.low
    rest = math.sqrt(max(0, error**2 - math.log(end) ** 2)) if end else 0
    return math.exp(math.copysign(rest, error) + INSIDE * error)


def fitted(outcomes: Sequence[tuple[str, Outcome]]) -> Fitted:
    drives = weighed(outcomes)
    low, high = quantile(drives, TAIL), quantile(drives, 1 - TAIL)
    return Fitted(RangeBand(round(min(low, 1), 2), round(max(high, 1), 2)), len(drives))


def derive(cases: Sequence[Case]) -> dict[str, Fitted]:
    levels = {level: _rate([case for case in cases if case.level is level]) for level in LEVELS}
    rows = {str(level): rate for level, rate in levels.items()}
    bands = Bands(levels, drift=EXACT, wear=EXACT)
    for prefix, is_server in (("", False), (SERVER_PREFIX, True)):
        own = [case for case in cases if case.is_server == is_server]
        rows[f"{prefix}drift"] = drift = fitted(list(_year_on(own, bands)))
        rows[f"{prefix}wear"] = fitted(list(_wear(own, bands._replace(drift=drift.band))))
    return rows


def _rate(cases: Sequence[Case]) -> Fitted:
    def multiples(added: int) -> Fitted:
        return fitted(
            [
                (case.drive, Outcome(case.month_on / (case.rate + added)))
                for case in cases
                if case.month_on is not None
            ]
        )

    plain, busier = multiples(0), multiples(NEW_WRITER_BYTES)
    return Fitted(RangeBand(plain.band.low, busier.band.high), plain.drives)


def _year_on(cases: Sequence[Case], bands: Bands) -> Iterator[tuple[str, Outcome]]:
    for case in cases:
        if case.year_on is not None:
            band = bands.around(case.rate, case.level).band
            yield case.drive, Outcome(unexplained(case.year_on / case.rate, band))


def _wear(cases: Sequence[Case], bands: Bands) -> Iterator[tuple[str, Outcome]]:
    for case in cases:
        if (wear := case.wear) and has_seen_wear(wear.evidence.history):
            band = time_band(bands.around(case.rate, case.level).band, wear.forecast, bands.drift)
            yield case.drive, Outcome(unexplained(wear.days / wear.forecast, band), wear.censored)


def main(folder: Path) -> None:
    fit_half = (rows for rows in series(folder) if not is_held_out(rows[0].drive))
    cases = [case for rows in fit_half for case in cases_of(rows) if speaks_for_its_level(case)]
    print(f"{CREDIT}# Made by scripts/range_table.py. See docs/spec/forecast.md.")
    print("band,low,high,drives")
    for name, (band, drives) in derive(cases).items():
        print(name, band.low, band.high, drives, sep=",")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
