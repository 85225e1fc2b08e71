"""The backtest: what the forecast would have said on each past day, against what followed.

Whether a forecast is tried depends on when the drive was read, never on how it turned out.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum, auto
from itertools import groupby
from operator import attrgetter, gt
from typing import NamedTuple

import numpy as np

from fenris.core.times import DAY, DAY_HOURS
from fenris.drives.rules.baseline import POINTS_APART, Baseline, BaselineKind, implied_remaining
from fenris.drives.rules.confidence import ConfidenceEvidence
from fenris.drives.rules.history import without_glitches
from fenris.drives.rules.ranges import Bands, RangeBand, lifespan_ends


class BacktestQuestion(StrEnum):
    """What is forecast: the rate of the next days, or what the next points of wear take."""

    RATE_7 = auto()
    RATE_28 = auto()
    BYTES_TO_WEAR = auto()
    TIME_TO_WEAR = auto()


DAYS_AHEAD = {BacktestQuestion.RATE_7: 7, BacktestQuestion.RATE_28: 28}


class WrittenSoFar(NamedTuple):
    """A drive's totals at the last reading of a day."""

    at: int
    written: int  # the sum of the aggregates until then
    spanned: int  # and of their seconds
    power_on_hours: int | None = None


class Trial(NamedTuple):
    """One forecast, and what happened."""

    question: BacktestQuestion
    forecast: float
    shortcut: float | None  # from lifetime totals over power-on hours, as other tools reckon
    actual: float  # infinite for wear that has not moved at all
    band: RangeBand | None = None  # the range that would have been shown


class _Forecast(NamedTuple):
    moment: WrittenSoFar
    evidence: ConfidenceEvidence  # without its days, which would fill the memory
    band: RangeBand | None  # None where there is no rate


class _Wear(NamedTuple):
    at: int
    counter: int
    percent_used: int


def trials(
    days: Iterable[tuple[WrittenSoFar, ConfidenceEvidence]],
    band_of: Callable[[ConfidenceEvidence], RangeBand],
    bands: Bands,
) -> Iterator[Trial]:
    """Yield every trial of the days. A day's evidence must hold nothing later than its moment."""
    forecasts = [
        _Forecast(moment, _without_days(evidence), band_of(evidence) if evidence.rate else None)
        for moment, evidence in days
    ]
    yield from _rate_trials(forecasts)
    segments = defaultdict(list)
    for forecast in forecasts:
        segments[forecast.evidence.history.restarted_on].append(forecast)
    for segment in segments.values():
        steps = _wear_steps(segment)
        for forecast in segment:
            yield from _wear_trials(forecast, steps, bands)


def _without_days(evidence: ConfidenceEvidence) -> ConfidenceEvidence:
    return evidence._replace(history=evidence.history._replace(aggregates=()), regime=())


def _rate_trials(forecasts: Sequence[_Forecast]) -> Iterator[Trial]:
    """Try each rate against what was written until the first day that is far enough ahead."""
    moments = [forecast.moment for forecast in forecasts]
    times = np.array([moment.at for moment in moments], dtype=np.int64)
    spanned = np.array([moment.spanned for moment in moments], dtype=np.int64)
    # A counter can be too large for 64 bits.
    written = np.array([moment.written for moment in moments], dtype=np.float64)
    for question, days in DAYS_AHEAD.items():
        ends = np.searchsorted(times, times + days * DAY)
        starts = np.flatnonzero(ends < len(times))
        starts = starts[spanned[ends[starts]] > spanned[starts]]
        ends = ends[starts]
        actuals = (written[ends] - written[starts]) * DAY / (spanned[ends] - spanned[starts])
        for start, actual in zip(starts.tolist(), actuals.tolist(), strict=True):
            forecast = forecasts[start]
            if rate := forecast.evidence.rate:
                yield Trial(question, float(rate), _lifetime_rate(forecast), actual, forecast.band)


def _lifetime_rate(forecast: _Forecast) -> float | None:
    counter, hours = forecast.evidence.history.counter, forecast.moment.power_on_hours
    return DAY_HOURS * counter / hours if hours and counter is not None else None


def _wear_steps(segment: Sequence[_Forecast]) -> list[_Wear]:
    """Return the first day of each percentage of wear, and the last day of all."""
    worn = [
        _Wear(moment.at, evidence.history.counter, evidence.history.percent_used)
        for moment, evidence, _ in segment
        if evidence.history.counter is not None and evidence.history.percent_used is not None
    ]
    worn = without_glitches(worn, attrgetter("counter"))
    worn = without_glitches(worn, attrgetter("percent_used"), falls=gt)
    return [next(days) for _, days in groupby(worn, attrgetter("percent_used"))] + worn[-1:]


def _wear_trials(forecast: _Forecast, steps: Sequence[_Wear], bands: Bands) -> Iterator[Trial]:
    """Try the wear against the first later day that is two points more worn, or the last day."""
    now, evidence, band = forecast
    history, rate = evidence.history, float(evidence.rate or 0)
    used, counter = history.percent_used or 0, history.counter or 0
    remaining = implied_remaining(history)
    if band is None or not remaining or not steps:
        return
    per_point = remaining / (100 - used)
    if steps[-1].at < now.at + DAY * POINTS_APART * per_point / rate:
        return  # so far, only a drive that wore faster than forecast could have an outcome
    following = steps[bisect_right(steps, now.at, key=attrgetter("at")) :]
    later = next((day for day in following if day.percent_used >= used + POINTS_APART), steps[-1])
    gained = later.percent_used - used
    points = max(gained, POINTS_APART)

    def for_all_points(so_far: float) -> float:
        return so_far * points / gained if gained > 0 else math.inf

    expected, written = per_point * points, for_all_points(max(0, later.counter - counter))
    yield Trial(BacktestQuestion.BYTES_TO_WEAR, expected, counter / used * points, written)
    hours = now.power_on_hours
    shortcut = hours / DAY_HOURS / used * points if hours else None
    days = for_all_points((later.at - now.at) / DAY)
    time_band = _time_band(evidence, math.ceil(expected), band, bands)
    yield Trial(BacktestQuestion.TIME_TO_WEAR, expected / rate, shortcut, days, time_band)


def _time_band(
    evidence: ConfidenceEvidence, remaining: int, band: RangeBand, bands: Bands
) -> RangeBand:
    """Return the band of a lifespan that would end after these bytes."""
    rate = float(evidence.rate or 0)
    shortened = evidence._replace(baseline=Baseline(BaselineKind.IMPLIED, remaining))
    low, high = lifespan_ends(shortened, rate, band, bands)
    days = remaining / rate
    return RangeBand((low or 0) / days, math.inf if high is None else high / days)
