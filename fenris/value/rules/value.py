"""Whether acting paid, and which signals deserve the credit."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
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


class ValueKind(StrEnum):
    """In order of preference. Their units differ, so a door sums only one."""

    PNL = auto()
    OUTCOME = auto()
    DRIFT = auto()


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


class Share(NamedTuple):
    """One part of the attribution split."""

    influence: Influence | None
    trades: int
    pnl: Amounts


class Value(NamedTuple):
    kind: ValueKind
    totals: Amounts
    per_rec: dict[str, Amounts]
    split: tuple[Share, ...]

    @property
    def is_mixed(self) -> bool:
        return len(self.totals) > 1

    @property
    def total(self) -> float | None:
        return self.single(self.totals)

    @property
    def single_per_rec(self) -> dict[str, float | None]:
        return {rec: self.single(part) for rec, part in self.per_rec.items()}

    @property
    def is_loss(self) -> bool:
        """Whatever the exchange rates: some currency loses, and none gains."""
        return min(self.totals.values()) < 0 and max(self.totals.values()) <= 0

    def single(self, part: Amounts) -> float | None:
        """A part as one number; None if it would stand beside numbers in other currencies."""
        return None if self.is_mixed else next(iter(part.values()))

    def standings(self) -> dict[str, float]:
        """What to rank recs by: each one's signed share of all that moved in its currency."""
        moved = _summed(
            (currency, abs(amount))
            for amounts in self.per_rec.values()
            for currency, amount in amounts.items()
        )
        return {
            rec: sum(amount / moved[currency] for currency, amount in amounts.items() if amount)
            for rec, amounts in self.per_rec.items()
        }


class Signal(NamedTuple):
    name: str
    ratings: int
    mean_fit: float | None
    trades: int
    hit_rate: float | None
    weighted_hit_rate: float | None
    predictive_lift: float | None


def pnl(side: Side, qty: Fraction, entry: Fraction, exit_price: Fraction, fees: Fraction) -> float:
    move = entry - exit_price if side is Side.SELL else exit_price - entry
    return float(move * qty - fees)


def by_currency(trades: Iterable[Trade]) -> Amounts:
    """The P&L of those that are closed. Currencies are never added."""
    return _summed((trade.currency, trade.pnl) for trade in trades if trade.pnl is not None)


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


def door_value(recs: Sequence[Rec], linked: Mapping[str, Sequence[Trade]]) -> Value | None:
    closed = {rec: [t for t in trades if t.pnl is not None] for rec, trades in linked.items()}
    by_kind: dict[ValueKind, dict[str, Amounts]] = {
        ValueKind.PNL: {rec: by_currency(trades) for rec, trades in closed.items() if trades},
        ValueKind.OUTCOME: _outcomes(recs),
        ValueKind.DRIFT: {
            r.id: {None: decimal(r.drift_score - r.drift_after)}
            for r in recs
            if r.drift_score is not None and r.drift_after is not None
        },
    }
    for kind, per_rec in by_kind.items():
        if per_rec:
            totals = _summed(part for amounts in per_rec.values() for part in amounts.items())
            split = _split([trade for trades in closed.values() for trade in trades])
            return Value(kind, totals, per_rec, split)
    return None


def _outcomes(recs: Sequence[Rec]) -> dict[str, Amounts]:
    is_mixed = len({rec.outcome_currency for rec in recs if rec.outcome_currency}) > 1
    return {
        rec.id: {rec.outcome_currency if is_mixed else None: rec.outcome_value}
        for rec in recs
        if rec.outcome_value is not None
    }


def signals(
    recs: Iterable[Rec], linked: Mapping[str, Sequence[Trade]], trades: Iterable[Trade]
) -> tuple[Signal, ...]:
    fits: dict[str, list[int]] = defaultdict(list)
    credited: dict[str, list[Trade]] = defaultdict(list)
    for rec in recs:
        own = _creditable(linked[rec.id]) if rec.id in linked else []
        for name in rec.signals:
            credited[name] += own
            if rec.state.fit:
                fits[name].append(rec.state.fit)
    base = _weighted_hit_rates(_creditable(trades))
    return tuple(_signal(name, fits[name], credited[name], base) for name in sorted(credited))


def _signal(name: str, fits: list[int], trades: list[Trade], base: Amounts) -> Signal:
    weighted = _weighted_hit_rates(trades)
    lifts = {currency: rate - base[currency] for currency, rate in weighted.items()}
    hits = sum((trade.pnl or 0) > 0 for trade in trades)
    return Signal(
        name=name,
        ratings=len(fits),
        mean_fit=sum(fits) / len(fits) if fits else None,
        trades=len(trades),
        hit_rate=hits / len(trades) if trades else None,
        weighted_hit_rate=_mean_over_trades(weighted, trades),
        predictive_lift=_mean_over_trades(lifts, trades),
    )


def _creditable(trades: Iterable[Trade]) -> list[Trade]:
    return [trade for trade in trades if trade.is_creditable]


def _weighted_hit_rates(trades: Sequence[Trade]) -> Amounts:
    """Gains over all that moved, within each currency in which something did."""
    moved = _summed((trade.currency, abs(trade.pnl or 0)) for trade in trades)
    gained = _summed((trade.currency, max(trade.pnl or 0, 0)) for trade in trades)
    return {currency: gained[currency] / size for currency, size in moved.items() if size}


def _mean_over_trades(figures: Amounts, trades: Iterable[Trade]) -> float | None:
    """Each currency's figure counts by its number of trades, since their sizes don't compare."""
    counts = Counter(trade.currency for trade in trades if trade.currency in figures)
    if not counts:
        return None
    return math.fsum(figures[each] * (count / counts.total()) for each, count in counts.items())


def _summed(parts: Iterable[tuple[str | None, float]]) -> Amounts:
    """In the currencies' alphabetical order, with the unnamed last."""
    amounts: dict[str | None, list[float]] = defaultdict(list)
    for currency, amount in parts:
        amounts[currency].append(amount)
    in_order = sorted(amounts, key=lambda currency: (currency is None, currency))
    return {currency: decimal(math.fsum(amounts[currency])) for currency in in_order}


def _split(closed: Sequence[Trade]) -> tuple[Share, ...]:
    parts = {kind: [t for t in closed if t.influence is kind] for kind in (*Influence, None)}
    return tuple(Share(kind, len(part), by_currency(part)) for kind, part in parts.items() if part)
