"""Which of the journal's trades an import writes or takes over, and which edits it keeps."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import product
from math import isclose

from fenris.trades.rules.fills import PLACES, TradePart, underlying
from fenris.trades.rules.trade import Side, Trade

LOGGED_WITHIN_DAYS = 3

LABELS = ("ticker", "currency", "entry_at")  # no figure follows from these
FIGURES = ("side", "qty", "entry_price", "exit_price", "exit_at", "fees")
ROUNDING_TOLERANCE = 1e-6  # a journal may round a figure by this much


@dataclass(frozen=True)
class Overwritten:
    """A trade whose edited fields the broker's new figures replaced."""

    was: Trade
    fields: list[str]


@dataclass(frozen=True)
class _Edit:
    """A part as it was imported, and its trade as the user has left it."""

    imported: TradePart
    edited: Trade

    def changes(self, field: str) -> bool:
        return _differs(self.edited, self.imported.trade, field)


def needs_saving(part: TradePart, earlier: TradePart | None, stored: Trade | None) -> bool:
    """Return whether an import must write this part.

    A user's edit stays until the broker has news of that trade. Importing its fills again brings
    back a row that is missing."""
    has_changed = earlier is not None and earlier.trade != part.trade
    if stored is None or stored.qty == 0:
        return part.is_in_the_files or has_changed or earlier is None
    is_closed_by_user = stored.pnl is not None and (earlier is None or earlier.trade.pnl is None)
    if is_closed_by_user and part.trade.pnl is None:
        return False
    closes = stored.pnl is None and part.trade.pnl is not None
    return has_changed or (closes and part.is_in_the_files)


def with_predecessors(
    before: Mapping[str, TradePart], after: Mapping[str, TradePart]
) -> dict[str, TradePart]:
    """Return the parts, with `follows` set on each that supplies the purchase of a sale that had
    none until now. Such a part inherits the link or the removal of that sale's trade."""
    alone = {
        part.closing.signature: id_
        for id_, part in before.items()
        if part.closing and part.opening is None and id_ not in after
    }
    parts = dict(after)
    for id_, part in after.items() if alone else ():
        if id_ not in before and part.closing and part.closing.signature in alone:
            parts[id_] = part._replace(follows=alone[part.closing.signature])
    return parts


def with_links(parts: Mapping[str, TradePart], stored: Mapping[str, Trade]) -> dict[str, Trade]:
    """Return the parts' trades. Each has the link to a rec of the purchase that it was split
    from."""
    trades: dict[str, Trade] = {}
    for id_, part in parts.items():
        follows = part.follows or ""
        source = stored.get(id_) or trades.get(follows) or stored.get(follows) or part.trade
        trades[id_] = part.trade._replace(rec_id=source.rec_id, influence=source.influence)
    return trades


def still_removed(
    parts: Mapping[str, TradePart], earlier: Collection[str], removed: Collection[str]
) -> set[str]:
    """Return the removed trades, and the parts that new sales split off them."""
    found: set[str] = set()
    for id_, part in parts.items():
        follows_one = part.follows in found or part.follows in removed
        if id_ in removed or (id_ not in earlier and follows_one):
            found.add(id_)
    return found


def taken_over(parts: Mapping[str, TradePart], by_hand: Iterable[Trade]) -> dict[str, Trade]:
    """Return, for each part that the user has clearly logged, that trade. None serves twice."""
    free: dict[Hashable, deque[Trade]] = defaultdict(deque)
    tickers = set()
    for logged in by_hand:
        tickers.add((logged.ticker or "").upper())
        for description in _descriptions(logged):
            free[description].append(logged)
    parts = {id_: part for id_, part in parts.items() if part.fills[0].ticker in tickers}
    still_open = {part.opening for part in parts.values() if part.trade.pnl is None}
    found: dict[str, Trade] = {}
    used: set[str] = set()
    for id_, part in parts.items():
        for description in _wanted(part, is_partly_open=part.opening in still_open):
            queue = free.get(description)
            while queue and queue[0].id in used:
                queue.popleft()
            if queue:
                found[id_] = queue.popleft()
                used.add(found[id_].id)
                break
    return found


def _descriptions(logged: Trade) -> Iterator[Hashable]:
    """Yield each description under which `_wanted` may look for a logged trade."""
    held = (logged.ticker or "").upper(), logged.side, logged.qty, logged.currency
    entry = held, logged.entry_price, _day(logged.entry_at)
    yield entry, "exit", logged.exit_price
    yield entry, "any"
    if logged.pnl is None:
        yield entry, "open"
    else:
        yield held, "sold", _day(logged.exit_at)


def _wanted(part: TradePart, *, is_partly_open: bool) -> Iterator[Hashable]:
    """Yield the descriptions of a logged trade that would be this part, the closest first."""
    trade, opening = part.trade, part.opening
    currencies = trade.currency, None
    if opening is None:
        for currency in currencies:
            yield (trade.ticker, trade.side, trade.qty, currency), "sold", _day(trade.exit_at)
        return
    sizes = [(trade.qty, trade.entry_price, False)]
    if part.follows is None:
        # Splitting a trade that the user has closed must not open some of it again.
        sizes.append((abs(opening.qty) * (opening.multiplier or 1), opening.price, is_partly_open))
    days = _day(trade.entry_at), opening.at.date()
    for same_exit, size, currency, day in product((True, False), sizes, currencies, days):
        qty, price, must_be_open = size
        entry = (opening.ticker, trade.side, qty, currency), price, day
        if must_be_open:
            yield entry, "open"
        else:
            yield (entry, "exit", trade.exit_price) if same_exit else (entry, "any")


def _day(moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def lookalikes(parts: Mapping[str, TradePart], by_hand: Iterable[Trade]) -> dict[str, Trade]:
    """Return, for each part that has one, a trade logged by hand that may be the same."""
    by_ticker: dict[str, dict[Hashable, Trade]] = defaultdict(dict)
    for logged in by_hand:
        known = by_ticker[underlying((logged.ticker or "").upper())]
        known.setdefault((logged.side, logged.qty, "entry", _day(logged.entry_at)), logged)
        if logged.pnl is not None:
            known.setdefault((logged.side, logged.qty, "exit", _day(logged.exit_at)), logged)
    found = {}
    for id_, part in parts.items():
        if known := by_ticker[underlying(part.fills[0].ticker)]:
            alike = (known[each] for each in _resembling(part) if each in known)
            if logged_trade := next(alike, None):
                found[id_] = logged_trade
    return found


def _resembling(part: TradePart) -> Iterator[Hashable]:
    fill = part.fills[0]
    offsets = sorted(range(-LOGGED_WITHIN_DAYS, LOGGED_WITHIN_DAYS + 1), key=abs)
    days = [*(fill.at.date() + timedelta(days=offset) for offset in offsets), None]
    quantities = dict.fromkeys((part.trade.qty, abs(fill.qty), None))
    return product((part.trade.side, None), quantities, ["entry" if part.opening else "exit"], days)


def with_edits(
    due: Mapping[str, Trade],
    before: Mapping[str, TradePart],
    after: Mapping[str, TradePart],
    stored: Mapping[str, Trade],
) -> tuple[dict[str, Trade], list[Overwritten]]:
    """Return the due trades with the edits that still apply, and name the other edits. An open
    trade's edits pass to each part that sales split off it."""
    edits = {
        id_: _Edit(before[id_], stored[id_])
        for id_ in due
        if id_ in before and id_ in stored and stored[id_].qty != 0
    }
    trades, overwritten = dict(due), []
    for id_, trade in due.items():
        part = after[id_]
        earlier = edits.get(part.follows or "")
        if id_ not in before and earlier and earlier.imported.closing is None:
            edits[id_] = earlier
        if edit := edits.get(id_):
            kept = list(_kept_fields(edit, part))
            trades[id_] = _applied(edit, kept, trade)
            if id_ in before and (lost := _lost_fields(edit, kept, trades[id_])):
                overwritten.append(Overwritten(edit.edited, lost))
    return trades, overwritten


def _differs(edited: Trade, other: Trade, field: str) -> bool:
    """Return whether a field was edited. An empty cell is no edit, since a journal may lack the
    column, and neither is a time of day, since it may keep only the date."""
    mine, theirs = getattr(edited, field), getattr(other, field)
    if mine is None or (field == "currency" and mine == edited.written_in):
        return False
    if isinstance(mine, datetime) and theirs:
        return bool(mine.date() != theirs.date())
    if isinstance(mine, Fraction | float):
        return not isclose(mine, theirs or 0, abs_tol=ROUNDING_TOLERANCE)
    return bool(mine != theirs)


def _kept_fields(edit: _Edit, part: TradePart) -> Iterator[str]:
    """Yield the edited fields of which the broker has no news."""
    old, new = edit.imported.trade, part.trade
    entry_at = edit.edited.entry_at
    is_in_order = not (entry_at and new.exit_at and entry_at > new.exit_at)
    for field in LABELS:
        is_possible = is_in_order or field != "entry_at"
        if edit.changes(field) and getattr(old, field) == getattr(new, field) and is_possible:
            yield field
    if not _is_same_purchase(edit, part):
        return
    if edit.changes("entry_price"):
        yield "entry_price"
    # The fees of a trade that the user has closed may include those of its sale.
    is_open = old.exit_at is None and edit.edited.pnl is None
    is_same_sale = old.exit_at is not None and old.fees == new.fees
    if edit.changes("fees") and None not in (old.fees, new.fees) and (is_open or is_same_sale):
        yield "fees"


def _is_same_purchase(edit: _Edit, part: TradePart) -> bool:
    """Return whether the part's P&L rests on the very purchase that the user corrected."""
    old, closing = edit.imported, part.closing
    if not (old.opening and part.opening and _cost(old.trade) and _cost(part.trade)):
        return False
    is_stated = closing and (
        closing.closed_lots or (closing.realized, closing.gain) != (None, None)
    )
    return (
        not (is_stated or edit.changes("qty") or edit.changes("side"))
        and (old.opening.cash, old.trade.currency) == (part.opening.cash, part.trade.currency)
        and (old.closing is None or old.trade.qty == part.trade.qty)
    )


def _cost(trade: Trade) -> Fraction:
    return Fraction(trade.qty or 0) * (trade.entry_price or 0)


def _applied(edit: _Edit, fields: list[str], trade: Trade) -> Trade:
    """Return the trade with these fields of the edit applied. Edited fees and prices are shared out
    by cost, which a split leaves unchanged."""
    old, edited = edit.imported.trade, edit.edited
    trade = trade._replace(**{name: getattr(edited, name) for name in fields if name in LABELS})
    cost, loss = _cost(trade), Fraction(0)
    if "fees" in fields:
        loss = round(Fraction((edited.fees or 0) - (old.fees or 0)) * cost / _cost(old), PLACES)
        trade = trade._replace(fees=(trade.fees or 0) + loss)
    if "entry_price" in fields:
        price = (trade.entry_price or 0) * _cost(edited) / _cost(old)
        trade = trade._replace(entry_price=round(price, PLACES))
        loss += (_cost(trade) - cost) * (-1 if trade.side is Side.SELL else 1)
    if trade.pnl is None or not loss:
        return trade
    return trade._replace(pnl=round(trade.pnl - float(loss), PLACES))


def _lost_fields(edit: _Edit, kept: list[str], written: Trade) -> list[str]:
    """Return the edited fields that the written trade no longer has."""
    fields = [field for field in (*LABELS, *FIGURES) if field not in kept and edit.changes(field)]
    if _differs(edit.edited, _applied(edit, kept, edit.imported.trade), "pnl"):
        fields.append("pnl")
    return [field for field in fields if _differs(edit.edited, written, field)]
