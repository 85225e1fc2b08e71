"""The baseline: how many bytes a drive has left, by the best evidence there is."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from fenris.drives.rules.history import History

IMPLIED_FROM_PERCENT = 2
POINTS_APART = 2
OUTLASTS_FROM = Fraction(1, 2)  # of a field endurance


class BaselineKind(StrEnum):
    """Where a drive's endurance comes from, the most trusted first."""

    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    IMPLIED = "implied"
    FIELD = "field"


class Rating(NamedTuple):
    """The endurance that the user entered for a drive, and where they found it."""

    bytes: int
    source: str | None = None


class Scope(StrEnum):
    """The group of other drives from which a field endurance comes."""

    MODEL = "model"
    FAMILY = "family"
    CAPACITY = "capacity"


class FieldEndurance(NamedTuple):
    """The endurance that other drives imply, in bytes.

    Eight in ten of them lie between `low` and `high`.
    """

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
    """Return the bytes left by the rating, else by the drive's wear, else by other drives."""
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
    """Return whether the drive shows hardly any wear where others are half worn.

    The other drives then say nothing about its end.
    """
    if history.percent_used is None or history.percent_used >= IMPLIED_FROM_PERCENT:
        return False
    return (history.lifetime_bytes or 0) >= OUTLASTS_FROM * field.median


def implied_remaining(history: History) -> int | None:
    """Return the bytes left if the drive goes on wearing at the same pace for each byte."""
    used = history.percent_used
    if used is None or used < IMPLIED_FROM_PERCENT or not history.counter:
        return None
    per_point = _recent_bytes_per_point(history, used) or Fraction(history.counter, used)
    return max(0, round((100 - used) * per_point))


def _recent_bytes_per_point(history: History, used: int) -> Fraction | None:
    """Return the bytes that each of the last few points of wear took, if they were seen."""
    sights = dict(history.first_sights)
    earlier = max((seen for seen in sights if seen <= used - POINTS_APART), default=None)
    if earlier is None or sights.get(used, 0) <= sights[earlier]:
        return None
    return Fraction(sights[used] - sights[earlier], used - earlier)
