"""How many bytes a drive has left, by the best evidence there is."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from fenris.drives.rules.history import History

IMPLIED_FROM_PERCENT = 2
POINTS_APART = 2
OUTLASTS_FROM = Fraction(1, 2)  # of a field endurance


class BaselineKind(StrEnum):
    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    IMPLIED = "implied"
    FIELD = "field"


class Rating(NamedTuple):
    bytes: int
    source: str | None = None


class Scope(StrEnum):
    """Which other drives a field endurance comes from."""

    MODEL = "model"
    FAMILY = "family"
    CAPACITY = "capacity"


class FieldEndurance(NamedTuple):
    """What other drives imply, in bytes. 8 in 10 drives lie between `low` and `high`."""

    reports: int
    low: int
    median: int
    high: int
    scope: Scope = Scope.MODEL


class Baseline(NamedTuple):
    kind: BaselineKind
    remaining: int | None  # unknown for a rated drive with no lifetime total


def baseline(
    history: History, rating: Rating | None, field: FieldEndurance | None
) -> Baseline | None:
    written = history.lifetime_bytes
    if rating is not None:
        kind = BaselineKind.VERIFIED if rating.source else BaselineKind.UNVERIFIED
        return Baseline(kind, None if written is None else max(0, rating.bytes - written))
    if (implied := implied_remaining(history)) is not None:
        return Baseline(BaselineKind.IMPLIED, implied)
    if field is not None and written is not None and not outlasts(history, field):
        return Baseline(BaselineKind.FIELD, max(0, field.median - written))
    return None


def outlasts(history: History, field: FieldEndurance) -> bool:
    """It shows hardly any wear where the others are half worn, so they say nothing of its end."""
    if history.percent_used is None or history.percent_used >= IMPLIED_FROM_PERCENT:
        return False
    return (history.lifetime_bytes or 0) >= OUTLASTS_FROM * field.median


def implied_remaining(history: History) -> int | None:
    used = history.percent_used
    if used is None or used < IMPLIED_FROM_PERCENT or not history.counter:
        return None
    per_point = _recent_bytes_per_point(history, used) or Fraction(history.counter, used)
    return max(0, round((100 - used) * per_point))


def _recent_bytes_per_point(history: History, used: int) -> Fraction | None:
    sights = dict(history.first_sights)
    earlier = max((seen for seen in sights if seen <= used - POINTS_APART), default=None)
    if earlier is None or sights.get(used, 0) <= sights[earlier]:
        return None
    return Fraction(sights[used] - sights[earlier], used - earlier)
