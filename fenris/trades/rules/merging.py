"""Merging an export with the fills of earlier imports, so that each fill counts once."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import UTC, time
from fractions import Fraction

from fenris.trades.rules.fills import (
    MOVES,
    NOT_ACCOUNT,
    ORDERS,
    Fill,
    FillEffect,
    Unpaired,
    UnpairedCause,
    excluded_accounts,
    named_account,
)

# What one export may state of a fill, and another may lack.
DETAILS = (
    *("isin", "contract_id", "multiplier", "held_before", "is_delivery", "quote"),
    *("realized", "closed_lots", "gain", "gain_currency"),
)


def _key_by_time(fill: Fill, *more: Hashable) -> Hashable:
    """Return a key that identifies a fill by its time, or None if it has no time of day."""
    if fill.at.time() == time() or None in more:
        return None
    return fill.broker, fill.layout, f"{fill.at:%F %T}", fill.qty, *more


# What two exports share of one fill, the surest first. A broker may rename a ticker in later
# exports, and a price that is worked out from the amount depends on the fees that were read.
SAME_FILL_KEYS: tuple[Callable[[Fill], Hashable], ...] = (
    lambda fill: fill.signature,
    lambda fill: _key_by_time(fill, fill.price, fill.currency),
    lambda fill: _key_by_time(fill, fill.ticker, fill.cash),
)


class FillMerger:
    """Adds exports to the known fills.

    The known fills keep their order and their signatures, from which the ids of trades come, and
    gain whatever an export states beyond them."""

    def __init__(self, known: Iterable[Fill]) -> None:
        self.fills: list[Fill] = []
        self.disputed: list[Unpaired] = []
        self._by_day: dict[Hashable, list[int]] = defaultdict(list)
        self._unnamed: dict[Hashable, list[int]] = defaultdict(list)  # by layout and ticker
        self._extend(known)

    def add(self, export: Sequence[Fill]) -> None:
        """Add one export. Two equal fills in it are two fills."""
        days = {(fill.broker, fill.at.date()) for fill in export}
        known = sorted(index for day in days for index in self._by_day[day])
        repeats = self._repeats(known, export)
        for number, index in repeats.items():
            self.fills[index] = _updated(self.fills[index], export[number])
        taken = self._of_other_layouts(known, export)
        self._exclude_account(export, set(repeats.values()))
        self._extend(f for n, f in enumerate(export) if n not in repeats and n not in taken)

    def _extend(self, fills: Iterable[Fill]) -> None:
        for fill in fills:
            self._by_day[fill.broker, fill.at.date()].append(len(self.fills))
            if named_account(fill) is None:
                self._unnamed[fill.layout, fill.ticker].append(len(self.fills))
            self.fills.append(fill)

    def _repeats(self, known: Sequence[int], export: Sequence[Fill]) -> dict[int, int]:
        """Return the index of the known fill that each of the export's fills repeats."""
        repeats: dict[int, int] = {}
        for key_of in SAME_FILL_KEYS:
            matched = set(repeats.values())
            if len(matched) in (len(known), len(export)):
                break
            free: dict[Hashable, dict[Hashable, deque[int]]] = defaultdict(dict)
            for index in (index for index in known if index not in matched):
                fill = self.fills[index]
                owner = fill.account, fill.isin, fill.contract_id, fill.ticker
                free[key_of(fill)].setdefault(owner, deque()).append(index)
            free.pop(None, None)
            for number, fill in enumerate(export):
                queues = () if number in repeats else free.get(key_of(fill), {}).values()
                fitting = [q for q in queues if q and _may_be_one(self.fills[q[0]], fill)]
                if fitting:
                    best = max(fitting, key=lambda q: self.fills[q[0]].account == fill.account)
                    repeats[number] = best.popleft()
        return repeats

    def _of_other_layouts(self, known: Sequence[int], export: Sequence[Fill]) -> set[int]:
        """Return the numbers of the export's fills whose day is known from another layout. One
        layout lists orders where another lists their executions, so a day comes from one."""
        others = defaultdict(list)
        for index in known:
            if self.fills[index].layout != export[0].layout:
                for day in _days(self.fills[index]):
                    others[day].append(index)
        own = defaultdict(list)
        for number, fill in enumerate(export if others else ()):
            own[fill.account, _days(fill)].append(number)
        taken = set()
        for (_, days), numbers in own.items():
            first = export[numbers[0]]
            found = {index for day in days for index in others.get(day, ())}
            found = {index for index in found if _may_share_account(self.fills[index], first)}
            if found:
                taken.update(numbers)
                theirs = sum((self.fills[index].qty for index in found), Fraction(0))
                if theirs != sum(export[number].qty for number in numbers):
                    self.disputed.append(
                        Unpaired(first, abs(first.qty), UnpairedCause.LAYOUTS_DIFFER)
                    )
            for index in found:
                fill = self.fills[index]
                self.fills[index] = fill._replace(account=_account(fill, first))
        return taken

    def _exclude_account(self, export: Sequence[Fill], repeated: set[int]) -> None:
        """Note that a fill of an unnamed account is not in the export's account, if the export
        covers the fill's day and ticker but lacks it."""
        days = [fill.at.date() for fill in export]
        first, last = min(days, default=None), max(days, default=None)
        listed = {(f.account, (f.layout, f.ticker)) for f in export if f.account}
        for account, listing in listed:
            for index in self._unnamed.get(listing, ()):
                fill = self.fills[index]
                is_covered = first and last and first < fill.at.date() < last
                if is_covered and index not in repeated and not named_account(fill):
                    excluded = "|".join(sorted({account, *excluded_accounts(fill)}))
                    self.fills[index] = fill._replace(account=NOT_ACCOUNT + excluded)


def _days(fill: Fill) -> tuple[Hashable, ...]:
    names = filter(None, (fill.ticker, fill.contract_id))
    return tuple((name, fill.at.date(), fill.effect in MOVES) for name in names)


def _may_share_account(known: Fill, new: Fill) -> bool:
    """Return whether two fills may be of one account. One layout may give an account's digits where
    another gives its alias."""
    one, other = named_account(known), named_account(new)
    if one is None or other is None:
        return other not in excluded_accounts(known)
    return one == other or (known.layout != new.layout and one.isdigit() != other.isdigit())


def _may_be_one(known: Fill, new: Fill) -> bool:
    if not _may_share_account(known, new):
        return False
    if known.contract_id and new.contract_id:
        return known.contract_id == new.contract_id
    if known.isin and new.isin:
        return known.isin == new.isin
    is_newly_identified = bool(new.isin or new.contract_id) and new.effect in ORDERS
    return known.ticker == new.ticker or is_newly_identified


def _account(known: Fill, new: Fill) -> str | None:
    return named_account(known) or new.account or known.account


def _updated(known: Fill, new: Fill) -> Fill:
    """Return the known fill, with whatever the new export says more exactly."""
    details = {name: getattr(new, name) for name in DETAILS}
    stated = {name: value for name, value in details.items() if value != Fill._field_defaults[name]}
    fill = known._replace(place=new.place, account=_account(known, new), **stated)
    if known.layout != new.layout:
        return fill
    at = max(known.at, new.at, key=lambda at: (at.tzinfo != UTC, at.second > 0))
    is_vaguer = new.effect is FillEffect.CLOSE and known.effect in ORDERS
    fill = fill._replace(at=at, effect=known.effect if is_vaguer else new.effect)
    # A query without the column of commissions must not take away those that are known.
    is_less_complete = known.fees != 0 and new.fees == 0
    lacks_only_a_rate = new.fees is None and known.fees
    if is_less_complete or lacks_only_a_rate:
        return fill
    return fill._replace(fees=new.fees, cash=new.cash)
