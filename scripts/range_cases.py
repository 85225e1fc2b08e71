"""Forecasts that Fenris would have made on the panel, and what followed each.

Whether a forecast is a case depends on when its drive was read, never on how it turned out.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from panel import Row

from fenris.core.times import DAY, DAY_HOURS
from fenris.drives.rules.baseline import POINTS_APART, Baseline, BaselineKind
from fenris.drives.rules.confidence import ConfidenceEvidence
from fenris.drives.rules.history import Reading, history_of
from fenris.drives.rules.identity import is_server
from fenris.drives.rules.projection import project
from fenris.drives.rules.ranges import DRIFT_DAYS, MONTH_DAYS, RangeLevel, level_of


class Wear(NamedTuple):
    """The time to 2 more points of wear."""

    evidence: ConfidenceEvidence  # whose baseline is the bytes of those points
    forecast: float  # in days
    shortcut: float | None  # from power-on hours over percent used
    days: float
    censored: bool  # it had not got there after `days`, when it was last read


class Case(NamedTuple):
    drive: str
    in_hosting: bool
    is_server: bool
    level: RangeLevel
    rate: float
    shortcut: float | None  # the lifetime average
    month_on: float | None  # the rate until the first reading 28 days or more later
    year_on: float | None
    wear: Wear | None


def cases_of(rows: Sequence[Row]) -> Iterator[Case]:
    """Yield a case for each reading that gives a rate and is followed by another."""
    readings = [row.reading for row in rows]
    for index, row in enumerate(rows[1:-1], 1):
        now, later = readings[index], readings[index + 1 :]
        evidence = project(history_of(readings[: index + 1]), now.at).evidence
        if not evidence.rate:
            continue
        server, hours = is_server(row.model), row.power_on_hours
        yield Case(
            drive=row.drive,
            in_hosting=row.in_hosting,
            is_server=server,
            level=level_of(evidence, is_server=server),
            rate=float(evidence.rate),
            shortcut=DAY_HOURS * (row.written or 0) / hours if hours else None,
            month_on=rate_until(now, later, MONTH_DAYS),
            year_on=rate_until(now, later, DRIFT_DAYS),
            wear=wear_after(evidence, now, later),
        )


def rate_until(now: Reading, later: Sequence[Reading], days: int) -> float | None:
    end = next((reading for reading in later if reading.at >= now.at + days * DAY), None)
    if end is None:
        return None
    return max(0, (end.counter or 0) - (now.counter or 0)) * DAY / (end.at - now.at)


def wear_after(evidence: ConfidenceEvidence, now: Reading, later: Sequence[Reading]) -> Wear | None:
    used, hours = now.percent_used, now.power_on_hours
    remaining = evidence.baseline.remaining if evidence.baseline else None
    worn = [reading for reading in later if reading.percent_used is not None]
    if not used or not remaining or not worn or not evidence.rate or used + POINTS_APART > 100:
        return None
    points_bytes = round(remaining * POINTS_APART / (100 - used))
    reached = _time_of(used + POINTS_APART, [now, *worn])
    return Wear(
        evidence=_with_bytes_left(evidence, points_bytes),
        forecast=float(points_bytes / evidence.rate),
        shortcut=hours / DAY_HOURS / used * POINTS_APART if hours else None,
        days=((worn[-1].at if reached is None else reached) - now.at) / DAY,
        censored=reached is None,
    )


def _time_of(percent: int, readings: Sequence[Reading]) -> float | None:
    """Return when the wear reached a percentage, interpolating between readings."""
    for before, after in pairwise(readings):
        start, end = before.percent_used or 0, after.percent_used or 0
        if end >= percent:
            return before.at + (after.at - before.at) * (percent - start) / (end - start)
    return None


def _with_bytes_left(evidence: ConfidenceEvidence, remaining: int) -> ConfidenceEvidence:
    """Return the evidence with this baseline, and without its days, to save memory."""
    history = evidence.history._replace(aggregates=())
    baseline = Baseline(BaselineKind.IMPLIED, remaining)
    return evidence._replace(history=history, regime=(), baseline=baseline)
