"""A trade, its P&L, and the rec that it names."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from enum import StrEnum, auto
from fractions import Fraction
from typing import NamedTuple

from fenris.core.intervals import decimal
from fenris.recs.rules.rec import Rec

# Sums by currency, which are never added. None is what names no currency: it may be any.
Amounts = dict[str | None, float]


class Influence(StrEnum):
    PRECEDED_INDEPENDENT = auto()
    INFLUENCED = auto()


class Side(StrEnum):
    BUY = auto()
    SELL = auto()


class Trade(NamedTuple):
    id: str
    ticker: str | None = None
    rec_id: str | None = None
    influence: Influence | None = None
    pnl: float | None = None  # None while it is open
    currency: str | None = None  # upper case; None where the table does not say
    side: Side | None = None
    qty: Fraction | None = None
    entry_price: Fraction | None = None
    entry_at: datetime | None = None
    exit_price: Fraction | None = None
    exit_at: datetime | None = None
    fees: Fraction | None = None  # below zero for a rebate
    written_in: str | None = None  # the currency beside its amounts, where it states no other

    @property
    def is_creditable(self) -> bool:
        """A rec gets no credit for a move that it caused."""
        return self.pnl is not None and self.influence is not Influence.INFLUENCED


def pnl(side: Side, qty: Fraction, entry: Fraction, exit_price: Fraction, fees: Fraction) -> float:
    move = entry - exit_price if side is Side.SELL else exit_price - entry
    return float(move * qty - fees)


def by_currency(trades: Iterable[Trade]) -> Amounts:
    """The P&L of those that are closed. Currencies are never added."""
    return summed((trade.currency, trade.pnl) for trade in trades if trade.pnl is not None)


def with_written_currencies(trades: Sequence[Trade]) -> Sequence[Trade]:
    """One sign throughout is only the column's format, which a row added by hand may lack."""
    signs = {trade.written_in for trade in trades if trade.written_in}
    if len(signs) <= 1 and not any(trade.currency for trade in trades):
        return trades
    return [t._replace(currency=t.written_in) if t.written_in else t for t in trades]


def names_of(rec: Rec) -> list[str]:
    """What a trade may call it: its id, that with its door before it, or its row's id."""
    return list(dict.fromkeys((rec.id, f"{rec.door}/{rec.id}", rec.row_id or rec.id)))


def shared_ids(recs: Iterable[Rec]) -> set[str]:
    """Return the ids that recs of several doors have."""
    return {id_ for id_, doors in Counter(rec.id for rec in recs).items() if doors > 1}


def reference(rec: Rec, shared: Container[str]) -> str:
    """Return how a trade names the rec: with its door, if its id is among the `shared` ones."""
    if rec.row_id and rec.row_id != rec.id:
        return rec.row_id
    return f"{rec.door}/{rec.id}" if rec.id in shared else rec.id


def ambiguous(recs: Iterable[Rec], trades: Iterable[Trade]) -> dict[str, list[str]]:
    """The ids that trades name and several doors have, each with those doors."""
    doors: dict[str | None, list[str]] = {trade.rec_id: [] for trade in trades}
    for rec in recs:
        if rec.id in doors:
            doors[rec.id].append(rec.door)
    return {id_: having for id_, having in doors.items() if id_ and len(having) > 1}


def trades_by_rec(recs: Iterable[Rec], trades: Iterable[Trade]) -> dict[str, list[Trade]]:
    named: dict[str | None, list[Trade]] = defaultdict(list)
    for trade in trades:
        named[trade.rec_id].append(trade)
    linked = {}
    for rec in recs:
        if found := [trade for name in names_of(rec) for trade in named.get(name, ())]:
            linked[rec.id] = found
    return linked


def summed(parts: Iterable[tuple[str | None, float]]) -> Amounts:
    """In the currencies' alphabetical order, with the unnamed last."""
    amounts: dict[str | None, list[float]] = defaultdict(list)
    for currency, amount in parts:
        amounts[currency].append(amount)
    in_order = sorted(amounts, key=lambda currency: (currency is None, currency))
    return {currency: decimal(math.fsum(amounts[currency])) for currency in in_order}
