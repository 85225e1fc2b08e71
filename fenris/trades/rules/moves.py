"""These rules find the rows that belong to one split, merger or transfer."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import timedelta
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from fenris.trades.rules.fills import MOVES, OPTION, Fill, FillEffect
from fenris.trades.rules.positions import PositionKey

TRANSFER_TAKES = timedelta(days=7)
SPLIT_BOOKED_WITHIN = timedelta(days=4)
LARGEST_STOCK_DIVIDEND = Fraction(11, 10)
LARGEST_SPLIT = 50
SPLIT_DENOMINATOR = 4  # as in 5 for 4
COMMON_SPLITS = tuple(map(Fraction, ("5/4", "4/3", "3/2", "2", "3", "4", "5", "10", "20")))
# The price may have drifted by these factors in the way that older shares would explain too.
DRIFT_IF_COMMON = Fraction(7, 5)
DRIFT_IF_RARE = Fraction(5, 4)
ROUNDING = Fraction(1, 1000)  # of a share


class Legs(NamedTuple):
    """The legs are the ids of two fills in which the same holding leaves and arrives."""

    leaving: str
    arriving: str


def _terms(fill: Fill) -> str | None:
    option = OPTION.fullmatch(fill.ticker)
    return option["terms"] if option else None


# What the two legs share, the surest sign first. Each finds a pair only where no third leg fits.
SIGNS_OF_A_PAIR: tuple[Callable[[Fill], Hashable], ...] = (
    lambda fill: fill.ticker.removesuffix(".OLD"),
    lambda fill: (abs(fill.qty), _terms(fill)),
    _terms,
    lambda fill: _terms(fill) is None,
)


def paired_legs(fills: Mapping[str, Fill], keys: Mapping[str, PositionKey]) -> dict[str, Legs]:
    """Return the pair of legs that each fill is in, if any. The fills are given oldest first."""
    pairs = [*_exchanges(fills), *_transfers(fills, keys)]
    return {id_: legs for legs in pairs for id_ in legs}


def _exchanges(fills: Mapping[str, Fill]) -> Iterator[Legs]:
    free = {
        id_: f for id_, f in fills.items() if f.effect in (FillEffect.SPLIT, FillEffect.EXCHANGE)
    }
    for sign in SIGNS_OF_A_PAIR:
        alike = defaultdict(list)
        for id_, fill in free.items():
            alike[fill.broker, fill.account, fill.at.date(), fill.effect, sign(fill)].append(id_)
        for ids in alike.values():
            leaving = [id_ for id_ in ids if fills[id_].qty < 0]
            arriving = [id_ for id_ in ids if fills[id_].qty > 0]
            if len(leaving) == len(arriving) == 1:
                del free[leaving[0]], free[arriving[0]]
                yield Legs(leaving[0], arriving[0])
        # A split is often a single row, so only its ticker can tie it to another.
        free = {id_: fill for id_, fill in free.items() if fill.effect is FillEffect.EXCHANGE}


def _transfers(fills: Mapping[str, Fill], keys: Mapping[str, PositionKey]) -> Iterator[Legs]:
    waiting: dict[Hashable, list[str]] = defaultdict(list)
    for id_, fill in fills.items():
        if fill.effect is not FillEffect.TRANSFER:
            continue
        others = waiting[keys[id_].security, -fill.qty]
        if others and fill.at - fills[others[-1]].at <= TRANSFER_TAKES:
            other = others.pop()
            yield Legs(id_, other) if fill.qty < 0 else Legs(other, id_)
        else:
            waiting[keys[id_].security, fill.qty].append(id_)


def with_splits_joined(
    fills: Mapping[str, Fill], keys: Mapping[str, PositionKey], legs: Mapping[str, Legs]
) -> dict[str, Fill]:
    """Add up a split that is booked in several rows, as it is for shares not yet settled."""
    joined = dict(fills)
    latest: dict[PositionKey, str] = {}
    for id_, fill in fills.items():
        if fill.effect is FillEffect.SPLIT and id_ not in legs:
            earlier = latest.get(keys[id_])
            if earlier and fill.at - fills[earlier].at <= SPLIT_BOOKED_WITHIN:
                joined[id_] = fill._replace(qty=fill.qty + joined.pop(earlier).qty)
            latest[keys[id_]] = id_
    return joined


def is_usual_split(before: Fraction, after: Fraction) -> bool:
    """Say whether a split or a stock dividend can turn the one holding into the other. If not,
    the account held other shares than the exports show, and the true ratio is unknown."""
    if before * after <= 0:
        return False
    ratio = after / before
    if 1 <= ratio <= LARGEST_STOCK_DIVIDEND:
        return True
    usual = max(ratio, 1 / ratio).limit_denominator(SPLIT_DENOMINATOR)
    is_whole_or_small = usual.denominator == 1 or usual < SPLIT_DENOMINATOR
    return _is_rounded_from(before, after, usual) and is_whole_or_small and ratio <= LARGEST_SPLIT


def is_borne_out(
    split: Fill, before: Fraction, last_price: Fraction | None, later: Sequence[Fill]
) -> bool:
    """Say whether the exports support a split's ratio, given the position's later fills. Shares
    from before the exports make a split look larger than it was."""
    after = before + split.qty
    ratio = after / before
    if split.held_before or 1 <= ratio <= LARGEST_STOCK_DIVIDEND:
        return True
    held = after
    for fill in later:
        was, held = held, held + fill.qty
        if abs(held) <= ROUNDING:
            return True  # exactly the shares that the exports show were sold
        if fill.effect is FillEffect.CLOSE and was * held < 0:
            return False
    is_common = any(_is_rounded_from(before, after, each) for each in COMMON_SPLITS)
    orders = takewhile(lambda fill: fill.effect not in MOVES, later)
    price = split.quote or next((fill.price for fill in orders if fill.price), None)
    if not (price and last_price):
        return is_common
    rise = price * ratio / last_price
    drift = rise if ratio > 1 else 1 / rise
    return drift <= (DRIFT_IF_COMMON if is_common else DRIFT_IF_RARE)


def _is_rounded_from(before: Fraction, after: Fraction, ratio: Fraction) -> bool:
    expected = before * ratio if abs(after) > abs(before) else before / ratio
    is_rounded = after.denominator == 1 and abs(expected - after) < 1
    return is_rounded or abs(expected - after) <= ROUNDING
