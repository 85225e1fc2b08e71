"""How a drive's own past forecasts did, which narrows or widens its range."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from fenris.core.figures import GB
from fenris.core.times import DAY
from fenris.drives.rules.confidence import ConfidenceEvidence
from fenris.drives.rules.history import GOOD_COVERAGE_SECONDS, WARM_DAYS, Aggregate
from fenris.drives.rules.ranges import (
    MONTH_DAYS,
    SPREAD_ROUNDING_BYTES,
    Bands,
    Fitted,
    RangeBand,
    RangeLevel,
    level_of,
)
from fenris.drives.rules.regime import between, regime_starts

RECORD_DAYS = 365
FORECASTS_NEEDED = 60
OTHER_DRIVES_WEIGHT = 3 * MONTH_DAYS  # they count as much as this many of its own forecasts
TAIL_PARTS = 10  # each end of the range leaves out one outcome in this many
FURTHEST_FACTOR = 100  # an idle month would otherwise take the low end to zero for a year
SWITCHED_OFF_BYTES = GB  # a day: the few hours that it was on, spread over weeks


class ForecastOutcome(NamedTuple):
    """Of one past forecast."""

    day: int  # the last of the four weeks that followed it
    multiple: float  # their rate, over the forecast


def outcomes(
    aggregates: Sequence[Aggregate], first_today: int, last_today: int, cap_days: int
) -> list[ForecastOutcome]:
    """All that the record holds on any date from `first_today` to `last_today`."""
    first, last = first_today - RECORD_DAYS - MONTH_DAYS, last_today - 1 - MONTH_DAYS
    near = between(aggregates, first - cap_days, last + MONTH_DAYS)
    starts = regime_starts(aggregates, first, last, cap_days)
    return list(_outcomes(near, starts))


def band_for(
    evidence: ConfidenceEvidence,
    record: Sequence[ForecastOutcome],
    bands: Bands,
    *,
    is_server: bool,
) -> tuple[RangeLevel, Fitted]:
    """Around a rate above zero: what other drives did, moved towards what this one did."""
    level = level_of(evidence, is_server=is_server)
    others = bands.around(float(evidence.rate or 0), level)
    multiples = _multiples_known(record, evidence.now // DAY)
    # The record of an old habit says nothing of a new one.
    if level is RangeLevel.YOUNG or len(multiples) < FORECASTS_NEEDED:
        return level, others
    return RangeLevel.OWN_RECORD, Fitted(blended(others.band, multiples), len(multiples))


def blended(others: RangeBand, multiples: Sequence[float]) -> RangeBand:
    """Each end is a weighted geometric mean. The band always holds the forecast itself."""
    ordered, tail = sorted(multiples), len(multiples) // TAIL_PARTS
    low = min(1, max(ordered[tail], 1 / FURTHEST_FACTOR))
    high = max(1, min(ordered[-1 - tail], FURTHEST_FACTOR))
    own = len(multiples) / (len(multiples) + OTHER_DRIVES_WEIGHT)
    return RangeBand(low**own * others.low ** (1 - own), high**own * others.high ** (1 - own))


def _multiples_known(record: Sequence[ForecastOutcome], today: int) -> list[float]:
    start = bisect_left(record, today - RECORD_DAYS, key=attrgetter("day"))
    end = bisect_left(record, today, key=attrgetter("day"))
    return [outcome.multiple for outcome in record[start:end]]


def _outcomes(near: Sequence[Aggregate], starts: dict[int, int]) -> Iterator[ForecastOutcome]:
    days = [aggregate.day for aggregate in near]
    written = [0, *accumulate(aggregate.bytes for aggregate in near)]
    spans = [0, *accumulate(aggregate.span for aggregate in near)]
    watched = {day.day for before, day in pairwise(near) if _was_watched(before, day)}
    for day, regime_start in starts.items():
        if day not in watched or day + MONTH_DAYS not in watched:
            continue
        start, split = bisect_left(days, regime_start), bisect_right(days, day)
        end = bisect_right(days, day + MONTH_DAYS)
        span_before, span_after = spans[split] - spans[start], spans[end] - spans[split]
        before, after = written[split] - written[start], written[end] - written[split]
        if before and span_after and span_before >= WARM_DAYS * DAY:
            yield ForecastOutcome(day + MONTH_DAYS, after * span_before / (before * span_after))


def _was_watched(before: Aggregate, day: Aggregate) -> bool:
    """Between distant readings the days are a straight line, which any forecast would get right.

    Those of a drive that was switched off count as covered, so they are told by their bytes.
    """
    repeats = abs(day.bytes - before.bytes) <= SPREAD_ROUNDING_BYTES
    was_off = repeats and 0 < day.bytes < SWITCHED_OFF_BYTES
    return day.covered >= GOOD_COVERAGE_SECONDS and not was_off
