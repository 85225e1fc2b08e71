"""Scoring the forecast against what happened next in each drive's own history."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fenris.core.times import DAY
from fenris.drives.drive import Drive
from fenris.drives.field.shipped import bands
from fenris.drives.rules.backtest import BacktestQuestion, Trial, WrittenSoFar, trials
from fenris.drives.rules.confidence import ConfidenceEvidence
from fenris.drives.rules.days import DayRow
from fenris.drives.rules.history import History, Reading, steps_of
from fenris.drives.rules.possible import believed, capacity_in_name, possible_hours
from fenris.drives.rules.projection import project
from fenris.drives.rules.ranges import RangeBand, band_for, outcomes
from fenris.drives.rules.replay import histories_of_readings, histories_of_rows
from fenris.series.forecast_error import relative_error

# An error is a share of what followed, so "nothing" and "never" need a figure to stand for them.
NOTHING, NEVER = 1, 1e30


@dataclass(frozen=True)
class Score:
    """How the forecasts for one question did. Errors are medians, as shares of what happened."""

    question: BacktestQuestion
    forecasts: int
    error: float
    shortcut_error: float | None
    coverage: float | None = None  # the share of outcomes in the range; None if there is no range
    width: float | None = None  # the median of high end over low end; None if unbounded


def replay(drive: Drive, newest: int | None = None) -> list[Trial]:
    """Return the trials of each of a drive's past days, or of only its `newest` days."""
    moments, histories = _past(drive, newest)
    if not moments:
        return []
    cap, is_server = drive.projection.evidence.cap_days, drive.kind.is_server
    capacity = drive.capacity or capacity_in_name(drive.model)
    table = bands(is_server=is_server)
    record = outcomes(drive.history.aggregates, moments[0].at // DAY, moments[-1].at // DAY, cap)

    def band_of(evidence: ConfidenceEvidence) -> RangeBand:
        _, fitted = band_for(evidence, record, table, is_server=is_server)
        return fitted.band

    def evidence_at(moment: WrittenSoFar, history: History) -> ConfidenceEvidence:
        possible = believed(history, moment.power_on_hours, capacity).history
        return project(possible, moment.at, cap_days=cap).evidence

    days = (
        (moment, evidence_at(moment, history))
        for moment, history in zip(moments, histories, strict=True)
    )
    return list(trials(days, band_of, table))


def scores(all_trials: Iterable[Trial]) -> list[Score]:
    """Return a score for each question that has trials."""
    listed = list(all_trials)
    asked = {
        question: [t for t in listed if t.question is question] for question in BacktestQuestion
    }
    return [_score(question, some) for question, some in asked.items() if some]


def _score(question: BacktestQuestion, asked: Sequence[Trial]) -> Score:
    """Score one question, on only the days that have a shortcut too, if there are any."""
    shortcuts = [trial.shortcut for trial in asked if trial.shortcut is not None]
    scored = [trial for trial in asked if trial.shortcut is not None] or asked
    actuals = [min(trial.actual or NOTHING, NEVER) for trial in scored]
    coverage, width = _score_ranges(scored)
    return Score(
        question=question,
        forecasts=len(scored),
        error=_median_error([trial.forecast for trial in scored], actuals),
        shortcut_error=_median_error(shortcuts, actuals) if shortcuts else None,
        coverage=coverage,
        width=width,
    )


def _median_error(forecasts: Sequence[float], actuals: Sequence[float]) -> float:
    return float(np.median(list(map(relative_error, forecasts, actuals))))


def _score_ranges(scored: Sequence[Trial]) -> tuple[float | None, float | None]:
    """Return the share of outcomes that fell within their range, and the ranges' median width."""
    rows = [(t.band.low, t.band.high, t.actual / t.forecast) for t in scored if t.band]
    if not rows:
        return None, None
    low, high, multiple = np.array(rows, dtype=float).T
    coverage = np.mean((low <= multiple) & (multiple <= high))
    widths = np.divide(high, low, out=np.full_like(low, np.inf), where=low != 0)
    width = np.median(widths)
    return float(coverage), float(width) if np.isfinite(width) else None


def _past(drive: Drive, newest: int | None) -> tuple[list[WrittenSoFar], Iterator[History]]:
    """Return the last moment of each day, and the drive's history as it stood at each."""
    today = drive.projection.evidence.now // DAY
    rows = [row for row in drive.rows if row.day < today]
    moments = _of_rows(rows) if drive.rows else _of_readings(drive.readings)
    ends = list(moments)[-newest:] if newest else list(moments)
    histories = (
        histories_of_rows(rows, ends) if drive.rows else histories_of_readings(drive.readings, ends)
    )
    return [moments[end] for end in ends], histories


def _of_readings(readings: Sequence[Reading]) -> dict[int, WrittenSoFar]:
    """Return each day's last reading with the bytes written so far, by the reading's index."""
    sums, written, spanned = {}, 0, 0
    for step in steps_of(readings) if readings else ():
        written += step.bytes
        spanned += step.end - step.start
        sums[step.end] = written, spanned
    last_of_day = {r.at // DAY: (index, r) for index, r in enumerate(readings) if r.at in sums}
    return {
        index: WrittenSoFar(reading.at, *sums[reading.at], possible_hours(reading.power_on_hours))
        for index, reading in last_of_day.values()
    }


def _of_rows(rows: Sequence[DayRow]) -> dict[int, WrittenSoFar]:
    """Return the last second of each day on which the drive was read, by the index of its row."""
    moments, written = {}, 0
    for index, row in enumerate(rows):
        written += row.bytes
        if row.covered:
            moments[index] = WrittenSoFar((row.day + 1) * DAY - 1, written, (index + 1) * DAY)
    return moments
