"""Recs and trades as they stood at an earlier moment, going by the times that they hold."""

from collections.abc import Iterable
from datetime import datetime

from fenris.recs.rules.rec import Rec, State
from fenris.trades.rules.trade import Trade


def recs_as_of(recs: Iterable[Rec], moment: datetime) -> tuple[Rec, ...]:
    """Without later recs, and with later decisions and snoozes not yet made."""
    return tuple(_rec_as_of(rec, moment) for rec in recs if _existed(rec, moment))


def is_decided_after(state: State, moment: datetime) -> bool:
    return state.disposition is not None and _is_after(state.acted_at, moment)


def _existed(rec: Rec, moment: datetime) -> bool:
    """A file's modification time does not say when it was first written."""
    return rec.undated or min(rec.created_at, rec.moment) <= moment


def _rec_as_of(rec: Rec, moment: datetime) -> Rec:
    state = rec.state
    if is_decided_after(state, moment):
        undecided = State(snooze_count=state.snooze_count)
        return rec._replace(state=undecided, stands_for=(), outcome_value=None, drift_after=None)
    if _is_after(state.acted_at, moment):
        return rec._replace(state=State(snooze_count=max(state.snooze_count - 1, 0)))
    return rec


def _trade_as_of(trade: Trade, moment: datetime) -> Trade:
    if _is_after(trade.exit_at, moment):
        return trade._replace(pnl=None, exit_price=None, exit_at=None)
    return trade


def _is_after(time: datetime | None, moment: datetime) -> bool:
    return time is not None and time > moment
