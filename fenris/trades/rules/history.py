"""Trades in the order of time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from itertools import accumulate
from math import fsum

from fenris.core.intervals import decimal
from fenris.trades.rules.trade import Trade


def newest_first(trades: Sequence[Trade]) -> list[Trade]:
    """The open ones, then the closed ones. Those with no date follow, the last row first."""

    def order(trade: Trade) -> tuple[bool, float]:
        moment = trade.entry_at if trade.pnl is None else trade.exit_at or trade.entry_at
        return trade.pnl is not None, -moment.timestamp() if moment else float("inf")

    last_row_first = trades[::-1]
    return sorted(last_row_first, key=order)


def running_totals(trades: Iterable[Trade]) -> dict[str | None, dict[date, float]]:
    """For each currency: the P&L so far, on each day on which a trade closed. A trade with no
    exit date is in none of them."""
    results: dict[str | None, dict[date, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trade in trades:
        if trade.pnl is not None and trade.exit_at:
            results[trade.currency][trade.exit_at.date()].append(trade.pnl)
    totals = {}
    for currency, by_day in results.items():
        days = sorted(by_day)
        so_far = accumulate(fsum(by_day[day]) for day in days)
        totals[currency] = dict(zip(days, map(decimal, so_far), strict=True))
    return totals


def total_on(totals: Mapping[date, float], day: date) -> float:
    return next((totals[each] for each in reversed(list(totals)) if each <= day), 0.0)


def trades_as_of(trades: Iterable[Trade], moment: datetime) -> tuple[Trade, ...]:
    """Return the trades that had been entered by a moment, with any later exit taken back."""
    entered = (trade for trade in trades if not trade.entry_at or trade.entry_at <= moment)
    return tuple(_without_later_exit(trade, moment) for trade in entered)


def _without_later_exit(trade: Trade, moment: datetime) -> Trade:
    if trade.exit_at and trade.exit_at > moment:
        return trade._replace(pnl=None, exit_price=None, exit_at=None)
    return trade
