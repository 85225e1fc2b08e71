"""The weekly review: what was decided, what it earned, what moved and what waits."""

from typing import NamedTuple

from fenris.advice.section import AdviceOutcome
from fenris.alerts.section import all_alerts
from fenris.core.workspace import Workspace
from fenris.engine.reader import PastReader
from fenris.recs import details
from fenris.recs.rules.action_rate import WEEK_DAYS, decided_within
from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.review import moves
from fenris.review.rules import week as rules
from fenris.review.section import ReviewSection
from fenris.trades.rules.trade import Trade, trades_by_rec
from fenris.value.rules.answers import ProposalAnswer
from fenris.value.rules.proposals import Proposal

QUEUE_TOP = 3


class Earned(NamedTuple):
    trades: list[Trade]  # closed in the week
    on_recs: list[Trade]  # those of them that are linked to a rec
    undated: list[Trade]  # closed, but nobody knows in which week
    outcomes: list[Rec]
    savings: list[AdviceOutcome]


class Moved(NamedTuple):
    alerts: list[moves.AlertMove]
    rates: list[moves.RateMove]
    values: list[moves.ValueMove]
    states: list[moves.StateMove]
    answers: list[ProposalAnswer]
    writes: list[moves.WritesMove]


class Waiting(NamedTuple):
    first: tuple[Rec, ...]
    snoozes: list[Rec]
    open_trades: list[Trade]
    unclassified: list[Trade]  # linked to a rec, with no word on whether it caused them
    proposals: list[Proposal]
    no_outcome: list[Rec]


class Review(NamedTuple):
    week: rules.Period
    decided: list[Rec]
    earned: Earned
    moved: Moved
    waiting: Waiting


def review(workspace: Workspace, section: ReviewSection, past: PastReader) -> Review:
    week = rules.week_to(section.now)
    earlier = past.report_at(week.start)[ReviewSection]
    decided = decided_within(section.recs.all, week.end, WEEK_DAYS)
    decided.sort(key=lambda rec: (rec.moment, rec.door, rec.id))
    return Review(
        week=week,
        decided=decided,
        earned=_earned(workspace, section, earlier, week),
        moved=_moved(workspace, section, earlier, week),
        waiting=_waiting(section),
    )


def _earned(
    workspace: Workspace, section: ReviewSection, earlier: ReviewSection, week: rules.Period
) -> Earned:
    recs = [rec for door in section.value.doors if door.name != STORAGE_DOOR for rec in door.recs]
    closed, linked = rules.closed_in(section.trades.all, week), _linked_ids(section)
    measured_before = {outcome.rec.id for outcome in earlier.savings.outcomes if outcome.saving}
    return Earned(
        trades=closed,
        on_recs=[trade for trade in closed if trade.id in linked],
        undated=rules.closed_undated(section.trades.all),
        outcomes=rules.outcomes_in(recs, details.outcome_times(workspace), week),
        savings=[
            o for o in section.savings.outcomes if o.saving and o.rec.id not in measured_before
        ],
    )


def _moved(
    workspace: Workspace, section: ReviewSection, earlier: ReviewSection, week: rules.Period
) -> Moved:
    return Moved(
        alerts=list(moves.alert_moves(section, earlier, all_alerts(workspace), week)),
        rates=list(moves.rate_moves(section, week)),
        values=list(moves.value_moves(section, week)),
        states=list(moves.state_moves(section, earlier)),
        answers=[
            each for door in section.value.doors for each in door.answers if week.holds(each.at)
        ],
        writes=list(moves.writes_moves(section)),
    )


def _waiting(section: ReviewSection) -> Waiting:
    doors, now, linked = section.value.doors, section.now, _linked_ids(section)
    no_outcome = []
    for door in doors:
        if door.name != STORAGE_DOOR:  # whose outcomes Fenris measures itself
            trades = trades_by_rec(door.recs, section.trades.all)
            no_outcome += rules.without_outcome(door.recs, trades, now, door.spec.window_days)
    return Waiting(
        first=section.recs.queue.recs[:QUEUE_TOP],
        snoozes=rules.snoozes_ending((rec for door in doors for rec in door.snoozed), now),
        open_trades=[trade for trade in section.trades.all if trade.pnl is None],
        unclassified=[t for t in section.trades.all if t.id in linked and t.influence is None],
        proposals=[proposal for door in doors for proposal in door.proposals],
        no_outcome=sorted(no_outcome, key=lambda rec: (rec.moment, rec.door, rec.id)),
    )


def _linked_ids(section: ReviewSection) -> set[str]:
    """Of the trades that name a rec which exists."""
    by_door = (trades_by_rec(door.recs, section.trades.all) for door in section.value.doors)
    return {trade.id for linked in by_door for trades in linked.values() for trade in trades}
