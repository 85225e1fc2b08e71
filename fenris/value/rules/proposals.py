"""Changes of weight that the evidence supports. They change nothing until approved."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from fenris.core.intervals import decimal
from fenris.recs.rules.action_rate import DISPOSITIONS_NEEDED, ActionRate
from fenris.recs.rules.rec import Rec
from fenris.trades.rules.trade import Trade
from fenris.value.rules import value
from fenris.value.rules.answers import (
    Counted,
    Dates,
    Grounds,
    ProposalAnswer,
    WeightMove,
    newer,
    standing,
    weights_from,
)
from fenris.value.rules.value import Signal

STEP = 0.2
RATINGS_NEEDED = 5
POOR_FIT = 2
TRADES_NEEDED = 10
CLEAR_LIFT = 0.1
DEFAULT_WEIGHT = 1.0

# From the weights that are approved to all of a door's weights.
Weigh = Callable[[Mapping[str, float]], dict[str, float]]


class Proposal(NamedTuple):
    id: str
    door: str
    move: WeightMove
    others: tuple[WeightMove, ...]  # the weights that would move with it
    grounds: Grounds
    since: datetime | None  # the signal's last answer
    counted: Counted


class Revert(NamedTuple):
    """What taking back an approval would do."""

    id: str
    approval: ProposalAnswer
    move: WeightMove
    others: tuple[WeightMove, ...]
    counted: Counted


class ProposalEvidence(NamedTuple):
    """A door's ratings and trades, and what the user has said of them."""

    door: str
    recs: Sequence[Rec]
    linked: Mapping[str, Sequence[Trade]]  # by the rec's id
    trades: Sequence[Trade]  # of every door, and of none
    answers: Sequence[ProposalAnswer]

    def answers_on(self, signal: str) -> list[ProposalAnswer]:
        return [answer for answer in self.answers if answer.signal == signal]

    def dates(self, signal: str) -> tuple[Dates, Dates]:
        """Of its fits, and of its creditable trades, which keep the order of their table."""
        recs = [rec for rec in self.recs if signal in rec.signals]
        own = {trade.id for rec in recs for trade in self.linked.get(rec.id, ())}
        return (
            {rec.id: rec.state.acted_at for rec in recs if rec.state.fit},
            {t.id: t.exit_at for t in self.trades if t.id in own and t.is_creditable},
        )

    def counted(self, signal: str) -> Counted:
        return Counted(*map(frozenset, self.dates(signal)))

    def unanswered(self, signal: Signal) -> Signal:
        """Its figures from only what is newer than its last answer."""
        if not (answers := self.answers_on(signal.name)):
            return signal
        new = newer(*self.dates(signal.name), answers)
        recs, linked = [], {}
        for rec in self.recs:
            if signal.name in rec.signals:
                state = rec.state if rec.id in new.recs else rec.state._replace(fit=None)
                recs.append(rec._replace(signals=(signal.name,), state=state))
                linked[rec.id] = [t for t in self.linked.get(rec.id, ()) if t.id in new.trades]
        return value.signals(recs, linked, self.trades)[0]


def proposals(
    evidence: ProposalEvidence, rate: ActionRate, signals: Iterable[Signal], weigh: Weigh
) -> tuple[Proposal, ...]:
    if rate.dispositioned < DISPOSITIONS_NEEDED:
        return ()
    found = (_proposal(evidence, evidence.unanswered(signal), weigh) for signal in signals)
    return tuple(proposal for proposal in found if proposal)


def reverts(evidence: ProposalEvidence, weigh: Weigh) -> tuple[Revert, ...]:
    """One for each signal's newest standing approval, the newest first."""
    approvals = standing(evidence.answers)
    found: dict[str, Revert] = {}
    for approval in reversed(approvals):
        if (name := approval.signal) not in found:
            without = weights_from(other for other in approvals if other is not approval)
            move, others = _moves(name, weigh(weights_from(approvals)), weigh(without))
            id_ = _id(f"revert {approval.id}")
            found[name] = Revert(id_, approval, move, others, evidence.counted(name))
    return tuple(found.values())


def _proposal(evidence: ProposalEvidence, signal: Signal, weigh: Weigh) -> Proposal | None:
    if (grounds := _grounds(signal)) == Grounds():
        return None
    approved = weights_from(standing(evidence.answers))
    weights = weigh(approved)
    factor = 1 + STEP if (grounds.lift or 0) > 0 else 1 - STEP
    proposed = decimal(weights.get(signal.name, DEFAULT_WEIGHT) * factor)
    move, others = _moves(signal.name, weights, weigh(approved | {signal.name: proposed}))
    if move.old == move.new:
        return None
    answers = evidence.answers_on(signal.name)
    return Proposal(
        id=_id(*_digests(evidence.door, signal, grounds), *(answer.id for answer in answers)),
        door=evidence.door,
        move=move,
        others=others,
        grounds=grounds,
        since=answers[-1].at if answers else None,
        counted=evidence.counted(signal.name),
    )


def _grounds(signal: Signal) -> Grounds:
    grounds = Grounds()
    poor_fit = signal.ratings >= RATINGS_NEEDED and (signal.mean_fit or 0) <= POOR_FIT
    lift = decimal(signal.predictive_lift or 0) if signal.trades >= TRADES_NEEDED else 0
    if poor_fit:
        grounds = grounds._replace(ratings=signal.ratings, mean_fit=signal.mean_fit)
    if lift <= -CLEAR_LIFT or (lift >= CLEAR_LIFT and not poor_fit):
        grounds = grounds._replace(
            trades=signal.trades, weighted_hit_rate=signal.weighted_hit_rate, lift=lift
        )
    return grounds


def _moves(
    signal: str, before: Mapping[str, float], after: Mapping[str, float]
) -> tuple[WeightMove, tuple[WeightMove, ...]]:
    """The signal's own, and the others that follow from it."""

    def move(name: str) -> WeightMove:
        return WeightMove(name, before.get(name, DEFAULT_WEIGHT), after.get(name, DEFAULT_WEIGHT))

    others = [move(name) for name in sorted(before) if name != signal]
    return move(signal), tuple(m for m in others if decimal(m.old) != decimal(m.new))


def _digests(door: str, signal: Signal, grounds: Grounds) -> Iterable[str]:
    """Only the signal's own ratings or trades, so that another signal's trade changes no id."""
    if grounds.ratings:
        yield f"{door}/{signal.name}: {signal.ratings} fits, {signal.mean_fit:.6f}"
    if grounds.trades:
        yield f"{door}/{signal.name}: {signal.trades} trades, {signal.weighted_hit_rate:.6f}"


def _id(*parts: str) -> str:
    return f"{zlib.crc32(' '.join(parts).encode()):08x}"
