"""The 80% range of a rate and of a lifespan. It narrows with the evidence."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from fenris.core.figures import GB
from fenris.core.times import DAY
from fenris.drives.rules.baseline import POINTS_APART, BaselineKind, FieldEndurance
from fenris.drives.rules.confidence import ConfidenceEvidence
from fenris.drives.rules.history import WARM_DAYS, Aggregate, History, rate
from fenris.drives.rules.projection import Projection
from fenris.drives.rules.regime import regime

STEADY_FACTOR = Fraction(5, 4)
MONTH_DAYS = 28
NEW_WRITER_BYTES: int = 10 * GB  # a day: the quietest drive can be given as much to do as any
DRIFT_FROM_DAYS = 100  # the median time ahead that the rate's bands were fitted on
DRIFT_DAYS = 365
SPREAD_ROUNDING_BYTES = 2  # by which days differ that share out one stretch between readings


class RangeLevel(StrEnum):
    """The evidence that a range rests on."""

    FIRST_LOOK = auto()  # the lifetime average alone
    YOUNG = auto()  # the rate rests on under 14 days: a new drive, or a new habit
    WARM = auto()
    STEADY = auto()
    SERVER = auto()
    OWN_RECORD = auto()  # this drive's past errors too


class RangeBand(NamedTuple):
    """Multiples of a forecast, between which 8 in 10 outcomes fell."""

    low: float
    high: float


class Range(NamedTuple):
    rate_low: float  # bytes a day
    rate_high: float
    days_low: float | None  # both are None where no lifespan may show
    days_high: float | None  # None too where the evidence gives no upper end
    level: RangeLevel
    cases: int  # the drives that its band was fitted on, or this drive's own past forecasts


class Fitted(NamedTuple):
    band: RangeBand
    drives: int


class Bands(NamedTuple):
    """What consumer drives, or server drives, did. Drift and wear add to the rate's error."""

    levels: Mapping[RangeLevel, Fitted]  # as `around` reads them
    drift: RangeBand  # of the rate, a year on
    wear: RangeBand  # of the time to further wear, with 2 or more points seen

    def around(self, bytes_per_day: float, level: RangeLevel) -> Fitted:
        """The multiples of this rate that hold the rate of the next four weeks or more."""
        (low, high), drives = self.levels[level]
        return Fitted(RangeBand(low, high * (1 + NEW_WRITER_BYTES / bytes_per_day)), drives)


class Ends(NamedTuple):
    """Of a lifespan, in days."""

    low: float | None = None
    high: float | None = None


EXACT = RangeBand(1, 1)


def range_of(
    projection: Projection, level: RangeLevel, fitted: Fitted, bands: Bands
) -> Range | None:
    """Around the headline rate and lifespan. None unless that rate is above zero."""
    evidence, band = projection.evidence, fitted.band
    if not evidence.rate:
        return None
    headline = float(evidence.rate)
    shows_days = projection.lifespan_days is not None
    ends = lifespan_ends(evidence, headline, band, bands) if shows_days else Ends()
    return Range(
        rate_low=headline * band.low,
        rate_high=headline * band.high,
        days_low=ends.low,
        days_high=ends.high,
        level=level,
        cases=fitted.drives,
    )


def level_of(evidence: ConfidenceEvidence, *, is_server: bool) -> RangeLevel:
    if not _spans_warm_days(evidence.regime):
        return RangeLevel.YOUNG
    if is_server:
        return RangeLevel.SERVER
    return RangeLevel.STEADY if _is_steady(evidence) else RangeLevel.WARM


def lifespan_ends(
    evidence: ConfidenceEvidence, bytes_per_day: float, band: RangeBand, bands: Bands
) -> Ends:
    """Around the baseline's bytes at this rate, which `band` holds multiples of.

    It does not ask whether a lifespan may show.
    """
    baseline = evidence.baseline
    if baseline is None or baseline.remaining is None or bytes_per_day <= 0:
        return Ends()
    if baseline.remaining == 0:
        # Half of all drives outlast a field endurance.
        return Ends(0.0, None if baseline.kind is BaselineKind.FIELD else 0.0)
    days = baseline.remaining / bytes_per_day
    time = combined(time_band(band, days, bands.drift), _baseline_band(evidence, bands))
    return Ends(days * time.low, days * time.high if math.isfinite(time.high) else None)


def time_band(rate_band: RangeBand, days: float, drift: RangeBand) -> RangeBand:
    """Of the time that some bytes take, forecast at `days`. A habit drifts over the first year."""
    share = min(1, max(0, days - DRIFT_FROM_DAYS) / (DRIFT_DAYS - DRIFT_FROM_DAYS))
    pace = combined(rate_band, RangeBand(drift.low**share, drift.high**share))
    return RangeBand(1 / pace.high, 1 / pace.low if pace.low else math.inf)


def combined(one: RangeBand, other: RangeBand) -> RangeBand:
    """Of two independent errors, which seldom both fall at their worst. It always holds 1."""
    below = math.hypot(*(math.log(min(b.low, 1)) if b.low else math.inf for b in (one, other)))
    above = math.hypot(*(math.log(max(b.high, 1)) for b in (one, other)))
    return RangeBand(math.exp(-below), math.exp(above))


def has_seen_wear(history: History) -> bool:
    seen = [percent for percent, _ in history.first_sights]
    return bool(seen) and (history.percent_used or 0) - min(seen) >= POINTS_APART


def _baseline_band(evidence: ConfidenceEvidence, bands: Bands) -> RangeBand:
    kind = evidence.baseline.kind if evidence.baseline else None
    if kind is BaselineKind.IMPLIED:
        return (
            bands.wear if has_seen_wear(evidence.history) else RangeBand(bands.wear.low, math.inf)
        )
    if kind is BaselineKind.FIELD and evidence.field is not None:
        return _field_band(evidence.field, evidence.history)
    return EXACT


def _field_band(field: FieldEndurance, history: History) -> RangeBand:
    written, used = history.lifetime_bytes or 0, history.percent_used
    # A drive that wrote this much within its first point or two cannot be among the weakest.
    proven = 0 if used is None else 100 * (history.counter or 0) // (used + 1)
    low = max(field.low, proven)
    high = field.high * max(field.median, proven) // field.median
    remaining = field.median - written
    return RangeBand(max(0, low - written) / remaining, (high - written) / remaining)


def _spans_warm_days(aggregates: Sequence[Aggregate]) -> bool:
    return any(span >= WARM_DAYS * DAY for span in accumulate(day.span for day in aggregates))


def _is_steady(evidence: ConfidenceEvidence) -> bool:
    """Whether the rate is near what it was at the last reading of a month ago or more."""
    known = _known_on(evidence.history.aggregates, evidence.now // DAY - MONTH_DAYS)
    if not _spans_warm_days(known):
        return False
    days, _ = regime(known, known[-1].day + 1, evidence.cap_days)
    low, high = sorted((rate(days) or 0, evidence.rate or 0))
    return high <= STEADY_FACTOR * low


def _known_on(aggregates: Sequence[Aggregate], date: int) -> Sequence[Aggregate]:
    """Up to the last reading by that date: a straight line to a later one is always steady."""
    for index in reversed(range(1, len(aggregates))):
        before, day = aggregates[index - 1], aggregates[index]
        if day.day <= date and (day.covered or _pace_differs(before, day)):
            return aggregates[:index]
    return ()


def _pace_differs(one: Aggregate, other: Aggregate) -> bool:
    difference = abs(one.bytes * other.span - other.bytes * one.span)
    return difference > SPREAD_ROUNDING_BYTES * DAY
