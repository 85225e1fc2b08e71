"""The states that a detector can report, and the rule for whether its feed has stopped."""

from collections.abc import Iterable
from enum import StrEnum, auto
from itertools import pairwise
from statistics import median

from fenris.core.conditions import GAPS_MISSED, SHORTEST_SILENCE_DAYS

DAYS_NEEDED = 3
NEWEST_DAYS = 30


class Drift(StrEnum):
    INSUFFICIENT_DATA = auto()
    STABLE = auto()
    DRIFTING = auto()
    DECLINING = auto()
    IMPROVING = auto()
    SHIFTED = auto()


def stopped_on(days: Iterable[int], today: int) -> int | None:
    """Return the last day with data if far too long has passed since then, and otherwise None."""
    newest = sorted({day for day in days if day <= today})[-NEWEST_DAYS:]
    if len(newest) < DAYS_NEEDED:
        return None
    usual_gap = median(later - earlier for earlier, later in pairwise(newest))
    is_silent = today - newest[-1] > max(SHORTEST_SILENCE_DAYS, GAPS_MISSED * usual_gap)
    return newest[-1] if is_silent else None
