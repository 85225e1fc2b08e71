"""Which position a fill belongs to, and which fills make up one split, merger or transfer."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import timedelta
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from fenris.trades.rules.fills import (
    MOVES,
    OPTION,
    Fill,
    FillEffect,
    Unpaired,
    UnpairedCause,
    excluded_accounts,
    named_account,
)

Security = tuple[str | None, ...]

TRANSFER_TAKES = timedelta(days=7)
SPLIT_BOOKED_WITHIN = timedelta(days=4)
LARGEST_STOCK_DIVIDEND = Fraction(11, 10)
LARGEST_SPLIT = 50
SPLIT_DENOMINATOR = 4  # as in 5 for 4
COMMON_SPLITS = tuple(map(Fraction, ("5/4", "4/3", "3/2", "2", "3", "4", "5", "10", "20")))
# After allowing for a split, the price may have moved by at most these factors. A larger move
# suggests that shares from before the exports have inflated the ratio.
DRIFT_IF_COMMON = Fraction(7, 5)
DRIFT_IF_RARE = Fraction(5, 4)
ROUNDING = Fraction(1, 1000)  # of a share


class PositionKey(NamedTuple):
    """One security in one account."""

    security: Security  # which includes the broker
    account: str | None


class Legs(NamedTuple):
    """The ids of the two fills in which the same holding leaves and arrives."""

    leaving: str
    arriving: str


def position_keys(fills: Mapping[str, Fill]) -> dict[str, PositionKey]:
    """Return each fill's position, by the fill's id. The fills are given oldest first.

    A fill that names no account belongs to the only account that can hold it, if there is one."""
    securities = _securities(fills)
    accounts: dict[Security, set[str]] = defaultdict(set)
    for id_, fill in fills.items():
        if account := named_account(fill):
            accounts[securities[id_]].add(account)
    keys = {}
    for id_, fill in fills.items():
        account = named_account(fill)
        if account is None:
            possible = accounts[securities[id_]].difference(excluded_accounts(fill))
            account = possible.pop() if len(possible) == 1 else None
        keys[id_] = PositionKey(securities[id_], account)
    return keys


def _securities(fills: Mapping[str, Fill]) -> dict[str, Security]:
    """Return each fill's security. A fill with no ISIN or contract id takes that of the next fill
    with its ticker and currency, or else of the last one."""
    found = _identified(fills)
    nearest: dict[Security, Security] = {}
    for id_ in found:
        nearest[_listing(fills[id_])] = found[id_]
    # Where a split gives the shares a new ISIN, earlier fills belong to the leg that leaves.
    for id_ in sorted(fills, key=lambda id_: (fills[id_].at, fills[id_].qty > 0), reverse=True):
        listing = _listing(fills[id_])
        if id_ in found:
            nearest[listing] = found[id_]
        else:
            found[id_] = nearest.get(listing, listing)
    return found


def _listing(fill: Fill) -> Security:
    return fill.broker, "ticker", fill.ticker, fill.currency


def _identified(fills: Mapping[str, Fill]) -> dict[str, Security]:
    """Return the security of each fill that has a contract id or an ISIN.

    An ISIN is a separate security in each currency that it is listed in. Under one ticker it is a
    single listing, whichever currency paid for it."""
    contracts: dict[Security, str] = {
        (fill.broker, fill.isin, fill.currency): fill.contract_id
        for fill in fills.values()
        if fill.isin and fill.contract_id
    }
    first_currency: dict[Security, str | None] = {}
    found: dict[str, Security] = {}
    for id_, fill in fills.items():
        if contract := fill.contract_id or contracts.get((fill.broker, fill.isin, fill.currency)):
            found[id_] = fill.broker, "contract", contract
        elif fill.isin:
            listed = fill.broker, fill.isin, fill.ticker
            currency = first_currency.setdefault(listed, fill.currency)
            found[id_] = fill.broker, "isin", fill.isin, currency
    return found


def in_no_account(fills: Mapping[str, Fill], keys: Mapping[str, PositionKey]) -> Iterator[Unpaired]:
    """Yield a problem for each security of these files whose shares name no account and could be in
    several."""
    named = {key.security for key in keys.values() if key.account}
    unnamed: dict[Security, Fraction] = defaultdict(Fraction)
    latest = {}
    for id_, fill in fills.items():
        security, account = keys[id_]
        if fill.place:
            latest[security] = fill
        if account is None and fill.account is None and security in named:
            unnamed[security] += fill.qty
    for security, qty in unnamed.items():
        if qty and security in latest:
            yield Unpaired(latest[security], abs(qty), UnpairedCause.ACCOUNT_UNKNOWN)


def _terms(fill: Fill) -> str | None:
    option = OPTION.fullmatch(fill.ticker)
    return option["terms"] if option else None


# What the two legs share, the surest first. Each finds a pair only where no third leg fits.
PAIR_KEYS: tuple[Callable[[Fill], Hashable], ...] = (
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
    for key_of in PAIR_KEYS:
        alike = defaultdict(list)
        for id_, fill in free.items():
            alike[fill.broker, fill.account, fill.at.date(), fill.effect, key_of(fill)].append(id_)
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
    """Return whether a split or a stock dividend can turn the one holding into the other. If not,
    the account held other shares than the exports show, and the true ratio is unknown."""
    if before * after <= 0:
        return False
    ratio = after / before
    if 1 <= ratio <= LARGEST_STOCK_DIVIDEND:
        return True
    usual = max(ratio, 1 / ratio).limit_denominator(SPLIT_DENOMINATOR)
    is_whole_or_small = usual.denominator == 1 or usual < SPLIT_DENOMINATOR
    return _is_rounded_from(before, after, usual) and is_whole_or_small and ratio <= LARGEST_SPLIT


def is_split_confirmed(
    split: Fill, before: Fraction, last_price: Fraction | None, later: Sequence[Fill]
) -> bool:
    """Return whether the exports support a split's ratio, given the position's later fills. Shares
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
