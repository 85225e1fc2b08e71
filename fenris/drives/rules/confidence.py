"""How far a lifespan can be trusted: the facts that hold, and the level that follows."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum, StrEnum, auto
from fractions import Fraction
from typing import NamedTuple

from fenris.core.times import DAY, HOUR
from fenris.drives.rules.baseline import Baseline, BaselineKind, FieldEndurance, Rating
from fenris.drives.rules.history import Aggregate, History
from fenris.series.regime import HabitChange

SHORTEST_SPAN = HOUR
WEAR_AHEAD_FROM_PERCENT = 10
WEAR_AHEAD_FACTOR = 2
GOOD_MEAN_COVERAGE = Fraction(80, 100)
BURST_AMONG_DAYS = 7
BURST_SHARE = Fraction(1, 2)
SETTLED_AFTER_DAYS = 28
UNSETTLED_FACTOR = Fraction(3, 2)
LONG_HORIZON = 90
STALE_AFTER = 48 * HOUR
YOUNG_DAYS = 7


class Confidence(StrEnum):
    SUPPORTED = "supported"
    LIMITED = "limited"
    UNAVAILABLE = "unavailable"


class Fact(StrEnum):
    NO_BASELINE = auto()
    NO_TOTAL = auto()
    NO_RATE = auto()
    IDLE = auto()
    REWARMING = auto()
    WARMING = auto()
    WEAK_BASELINE = auto()
    WEAR_AHEAD = auto()
    LOW_COVERAGE = auto()
    BURST = auto()
    UNSETTLED = auto()
    STALE = auto()
    YOUNG_REGIME = auto()
    DEGRADED_IDENTITY = auto()
    HABIT_CHANGED = auto()
    IDENTITY_CHANGED = auto()
    PAST_ENDURANCE = auto()


class FactEffect(Enum):
    """What a fact does to the confidence level."""

    UNAVAILABLE = auto()
    LIMITED = auto()
    DOWN_ONE = auto()
    AT_MOST_LIMITED = auto()
    NONE = auto()


class ConfidenceEvidence(NamedTuple):
    """Everything that the facts are judged on, and that their sentences quote."""

    now: int
    history: History
    regime: Sequence[Aggregate]
    cap_days: int  # of the regime, so that the past can be replayed alike
    change: HabitChange | None
    rate: Fraction | None
    scenario_rates: dict[int, Fraction]
    rating: Rating | None
    field: FieldEndurance | None
    baseline: Baseline | None

    @property
    def span(self) -> int:
        """The seconds over which the regime was measured."""
        return sum(day.span for day in self.regime)

    @property
    def whole_days(self) -> list[Aggregate]:
        today = self.now // DAY
        return [day for day in self.regime if day.day < today]

    @property
    def age(self) -> int:
        """The age of the newest data, in seconds."""
        return 0 if self.history.newest is None else self.now - self.history.newest

    @property
    def change_days_ago(self) -> int | None:
        return None if self.change is None else self.now // DAY - self.change.day

    @property
    def mean_coverage(self) -> Fraction:
        days = self.whole_days
        dates = days[-1].day - days[0].day + 1 if days else 1
        return Fraction(sum(day.covered for day in days)) / (dates * DAY)


def _wear_ahead(evidence: ConfidenceEvidence) -> bool:
    """Return whether the drive has worn much faster than its rating predicts."""
    used, written = evidence.history.percent_used or 0, evidence.history.lifetime_bytes
    if evidence.rating is None or written is None or used < WEAR_AHEAD_FROM_PERCENT:
        return False
    return used > WEAR_AHEAD_FACTOR * Fraction(100 * written, evidence.rating.bytes)


def _burst(evidence: ConfidenceEvidence) -> bool:
    """Return whether one day holds most of the regime's writes."""
    written = [day.bytes for day in evidence.whole_days]
    return len(written) >= BURST_AMONG_DAYS and max(written) > BURST_SHARE * sum(written)


def _changed_within(evidence: ConfidenceEvidence, days: int) -> bool:
    return evidence.change_days_ago is not None and evidence.change_days_ago < days


def _unsettled(evidence: ConfidenceEvidence) -> bool:
    """Return whether the rate since a recent habit change is far from the long-term rate."""
    if (
        not _changed_within(evidence, SETTLED_AFTER_DAYS)
        or LONG_HORIZON not in evidence.scenario_rates
    ):
        return False
    low, high = sorted((evidence.rate or 0, evidence.scenario_rates[LONG_HORIZON]))
    return high > 0 and high >= UNSETTLED_FACTOR * low


RULES: dict[FactEffect, dict[Fact, Callable[[ConfidenceEvidence], bool]]] = {
    FactEffect.UNAVAILABLE: {
        Fact.NO_BASELINE: lambda e: e.baseline is None,
        Fact.NO_TOTAL: lambda e: e.history.lifetime_bytes is None,
        Fact.NO_RATE: lambda e: e.span < SHORTEST_SPAN,
        Fact.IDLE: lambda e: e.rate == 0,
        Fact.REWARMING: lambda e: e.history.restarted and not e.history.is_warm,
    },
    FactEffect.LIMITED: {
        Fact.WARMING: lambda e: not e.history.restarted and not e.history.is_warm,
        Fact.WEAK_BASELINE: lambda e: (
            e.baseline is not None and e.baseline.kind != BaselineKind.VERIFIED
        ),
        Fact.WEAR_AHEAD: _wear_ahead,
        Fact.LOW_COVERAGE: lambda e: e.history.is_warm and e.mean_coverage < GOOD_MEAN_COVERAGE,
        Fact.BURST: lambda e: e.history.is_warm and _burst(e),
        Fact.UNSETTLED: _unsettled,
    },
    FactEffect.DOWN_ONE: {Fact.STALE: lambda e: e.age > STALE_AFTER},
    FactEffect.AT_MOST_LIMITED: {
        Fact.YOUNG_REGIME: lambda e: _changed_within(e, YOUNG_DAYS),
        Fact.DEGRADED_IDENTITY: lambda e: e.history.blank,
    },
    FactEffect.NONE: {
        Fact.HABIT_CHANGED: lambda e: e.change is not None,
        Fact.IDENTITY_CHANGED: lambda e: e.history.quarantined and not e.history.is_warm,
        Fact.PAST_ENDURANCE: lambda e: e.baseline is not None and e.baseline.remaining == 0,
    },
}


def facts(evidence: ConfidenceEvidence) -> tuple[Fact, ...]:
    """Return the facts that hold, the gravest first."""
    return tuple(f for rules in RULES.values() for f, holds in rules.items() if holds(evidence))


def confidence(holding: Collection[Fact]) -> Confidence:
    """Return the confidence level that follows from the facts that hold."""
    effects = {effect for effect, rules in RULES.items() if any(f in holding for f in rules)}
    if FactEffect.UNAVAILABLE in effects or {FactEffect.LIMITED, FactEffect.DOWN_ONE} <= effects:
        return Confidence.UNAVAILABLE
    return Confidence.LIMITED if effects - {FactEffect.NONE} else Confidence.SUPPORTED
