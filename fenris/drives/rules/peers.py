"""A drive's writes and wear, ranked among real drives of its kind."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from fenris.core.figures import TB
from fenris.core.times import DAY, HOUR
from fenris.drives.rules.baseline import FieldEndurance, Scope
from fenris.drives.rules.history import History
from fenris.drives.rules.identity import Kind

# Below 3%, rounding is a large part of the wear. 255 stands for that much or more.
WORN_PERCENT = range(3, 255)
# Before this, a lifetime average is mostly the installation.
AVERAGE_FROM_HOURS = 7 * 24
FAST_WEAR_FROM_PERCENT = 10
FAST_WEAR_FACTOR = 4


class PeerFigure(StrEnum):
    """A figure by which drives are ranked."""

    RATE = auto()  # bytes a calendar day, lately
    AVERAGE = auto()  # bytes for each 24 hours powered on, over its life
    WEAR = auto()  # percent used for each TB written


class Spread(NamedTuple):
    """The distribution of one figure over the drives of one kind."""

    drives: int
    cuts: Sequence[float]  # they part the drives into equal shares

    def rank(self, value: float) -> float:
        """Return the middle of the share that the value falls in, which is never 0 or 1."""
        below = (bisect_left(self.cuts, value) + bisect_right(self.cuts, value)) / 2
        return (below + 1 / 2) / (len(self.cuts) + 1)


class Peers(NamedTuple):
    """A drive's place among its peers. A rank is the share of them that lie below it."""

    kind: str  # in words: "consumer NVMe drives"
    drives: int  # those behind the rank of its writes, or failing that of its wear
    writes_rank: float | None  # by bytes a day
    wear_rank: float | None  # by wear for each byte
    wear_ratio: float | None  # its wear for each byte, over that of its own model
    of_model: FieldEndurance | None = None  # what `wear_ratio` is set against


def peers(
    history: History,
    rate: float | None,
    power_on_hours: int | None,
    kind: Kind,
    spreads: Mapping[PeerFigure, Spread],
    field: FieldEndurance | None,
) -> Peers | None:
    """Rank a drive among its peers. Its lifetime average stands in until it has a rate."""
    by_average = rate is None
    writes = lifetime_average(history, power_on_hours) if by_average else rate
    wear = wear_per_tb(history)
    if writes is None and wear is None:
        return None
    by_writes = spreads[PeerFigure.AVERAGE if by_average else PeerFigure.RATE]
    by_wear = spreads[PeerFigure.WEAR]
    of_model = field if field and field.scope is Scope.MODEL else None
    return Peers(
        kind=kind.in_words,
        drives=by_wear.drives if writes is None else by_writes.drives,
        writes_rank=None if writes is None else by_writes.rank(writes),
        wear_rank=None if wear is None else by_wear.rank(wear),
        wear_ratio=wear / percent_per_tb(of_model.median) if wear and of_model else None,
        of_model=of_model,
    )


def lifetime_average(history: History, power_on_hours: int | None) -> float | None:
    """Return the bytes for each 24 hours of power, once the drive is a week old."""
    if not history.lifetime_bytes or (power_on_hours or 0) < AVERAGE_FROM_HOURS:
        return None
    return history.lifetime_bytes * DAY / ((power_on_hours or 0) * HOUR)


def wear_per_tb(history: History) -> float | None:
    """Return the percent used for each TB written.

    It is unknown after a counter decrease, when the total may cover less time than the wear.
    """
    used = history.percent_used or 0
    if used not in WORN_PERCENT or not history.counter or history.restarted:
        return None
    return float(used * TB / history.counter)


def percent_per_tb(endurance: int) -> float:
    return float(100 * TB / endurance)


def wears_fast(history: History, among: Peers | None) -> bool:
    """Return whether the drive wears several times as fast as its model's median.

    It must also wear faster than 9 in 10 of that model, even if it were a point less worn.
    """
    used, wear = history.percent_used or 0, wear_per_tb(history)
    if among is None or among.of_model is None or wear is None or used < FAST_WEAR_FROM_PERCENT:
        return False
    at_least = wear * (used - 1) / used
    usual, most = percent_per_tb(among.of_model.median), percent_per_tb(among.of_model.low)
    return at_least >= FAST_WEAR_FACTOR * usual and at_least > most
