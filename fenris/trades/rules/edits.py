"""These rules carry a user's edits into the trades that an import writes again."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from fractions import Fraction
from math import isclose
from typing import NamedTuple

from fenris.trades.rules.fills import PLACES, TradePart
from fenris.trades.rules.trade import Side, Trade

LABELS = ("ticker", "currency", "entry_at")  # no figure follows from these
FIGURES = ("side", "qty", "entry_price", "exit_price", "exit_at", "fees")
SLACK = 1e-6  # by which a journal may round a figure


class Overwritten(NamedTuple):
    """The broker's news replaced these fields, which the user had edited."""

    was: Trade
    fields: list[str]


class _Edit(NamedTuple):
    imported: TradePart
    edited: Trade

    def changes(self, field: str) -> bool:
        return _differs(self.edited, self.imported.trade, field)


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
            kept = list(_kept(edit, part))
            trades[id_] = _applied(edit, kept, trade)
            if id_ in before and (lost := _lost(edit, kept, trades[id_])):
                overwritten.append(Overwritten(edit.edited, lost))
    return trades, overwritten


def _differs(edited: Trade, other: Trade, field: str) -> bool:
    """An empty cell is no edit, since a journal may lack the column or keep only a date."""
    mine, theirs = getattr(edited, field), getattr(other, field)
    if mine is None or (field == "currency" and mine == edited.written_in):
        return False
    if isinstance(mine, datetime) and theirs:
        return bool(mine.date() != theirs.date())
    if isinstance(mine, Fraction | float):
        return not isclose(mine, theirs or 0, abs_tol=SLACK)
    return bool(mine != theirs)


def _kept(edit: _Edit, part: TradePart) -> Iterator[str]:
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
    """Say whether the part's P&L rests on the very purchase that the user corrected."""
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
    """A trade takes its share of an edit by its cost, which a split leaves as it is."""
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


def _lost(edit: _Edit, kept: list[str], written: Trade) -> list[str]:
    fields = [field for field in (*LABELS, *FIGURES) if field not in kept and edit.changes(field)]
    if _differs(edit.edited, _applied(edit, kept, edit.imported.trade), "pnl"):
        fields.append("pnl")
    return [field for field in fields if _differs(edit.edited, written, field)]
