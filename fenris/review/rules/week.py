"""What belongs in a week's review, and what counts as having moved."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from fenris.core.figures import GB
from fenris.recs.rules.action_rate import WEEK_DAYS, ActionRate, decided_within
from fenris.recs.rules.rec import ACTED, Rec
from fenris.trades.rules.trade import Trade

WEEK = timedelta(days=WEEK_DAYS)
RATE_MOVE = Fraction(5, 100)
WRITES_FACTOR = Fraction(3, 2)
WRITES_MOVE = GB  # bytes a day
WRITE_DAYS_NEEDED = 4


class Period(NamedTuple):
    """A span of time that includes its end but not its start."""

    start: datetime
    end: datetime

    def holds(self, moment: datetime | None) -> bool:
        return moment is not None and self.start < moment <= self.end


def week_to(now: datetime) -> Period:
    return Period(now - WEEK, now)


def closed_in(trades: Iterable[Trade], week: Period) -> list[Trade]:
    closed = [trade for trade in trades if trade.pnl is not None and week.holds(trade.exit_at)]
    return sorted(closed, key=lambda trade: (trade.exit_at, trade.id))


def closed_undated(trades: Iterable[Trade]) -> list[Trade]:
    return [trade for trade in trades if trade.pnl is not None and trade.exit_at is None]


def has_outcome(rec: Rec) -> bool:
    return rec.outcome_value is not None or rec.drift_after is not None


def outcomes_in(
    recs: Iterable[Rec], recorded_at: Mapping[tuple[str, str], datetime], week: Period
) -> list[Rec]:
    """Return the recs whose outcome was recorded in the week.

    An outcome that another program wrote has no date of its own, so its rec's date is used.
    """
    having = filter(has_outcome, recs)
    return [rec for rec in having if week.holds(recorded_at.get((rec.door, rec.id), rec.moment))]


def without_outcome(
    recs: Iterable[Rec], linked: Mapping[str, Sequence[Trade]], now: datetime, window_days: int
) -> list[Rec]:
    """Return the recs acted on in the window that have no outcome, and no trade to give one."""
    acted = [r for r in decided_within(recs, now, window_days) if r.state.disposition in ACTED]
    return [rec for rec in acted if not has_outcome(rec) and rec.id not in linked]


def snoozes_ending(snoozed: Iterable[Rec], now: datetime) -> list[Rec]:
    """Return the recs whose snooze ends within a week, the soonest first."""
    coming = week_to(now + WEEK)
    ending = [rec for rec in snoozed if coming.holds(rec.state.snoozed_until)]
    return sorted(ending, key=lambda rec: (rec.state.snoozed_until, rec.door, rec.id))


def rate_moved(before: ActionRate, after: ActionRate) -> bool:
    if before.rate is None or after.rate is None:
        return before.band is not after.band
    return before.band is not after.band or abs(after.rate - before.rate) >= RATE_MOVE


def writes_moved(before: Fraction, after: Fraction) -> bool:
    """Return whether two weeks' writes, in bytes a day, differ enough to mention."""
    low, high = sorted((before, after))
    return high >= low * WRITES_FACTOR and high - low >= WRITES_MOVE
