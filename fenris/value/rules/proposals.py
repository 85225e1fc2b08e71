"""Changes of weight that the evidence supports, and the user's answers to them.

A proposal changes nothing until it is approved.
"""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from fenris.core.figures import decimal
from fenris.recs.rules.action_rate import DISPOSITIONS_NEEDED, ActionRate
from fenris.recs.rules.rec import Rec
from fenris.trades.rules.trade import Trade
from fenris.value.rules import value
from fenris.value.rules.value import Signal

Dates = Mapping[str, datetime | None]  # the date of each piece of evidence, by its id
STEP = 0.2
RATINGS_NEEDED = 5
POOR_FIT = 2
TRADES_NEEDED = 10
CLEAR_LIFT = 0.1
DEFAULT_WEIGHT = 1.0
# A function that takes the approved weights, and returns all of a door's weights.
Weigh = Callable[[Mapping[str, float]], dict[str, float]]


class AnswerKind(StrEnum):
    APPROVED = auto()
    REJECTED = auto()
    REVERTED = auto()


class WeightMove(NamedTuple):
    """A change of one weight."""

    signal: str
    old: float
    new: float


class Grounds(NamedTuple):
    """The figures behind a proposal. Those that were no reason for it are left empty."""

    ratings: int = 0
    mean_fit: float | None = None
    trades: int = 0
    weighted_hit_rate: float | None = None
    lift: float | None = None


class Counted(NamedTuple):
    """The evidence that a signal had: the ids of its rated recs and of its creditable trades."""

    recs: frozenset[str] = frozenset()
    trades: frozenset[str] = frozenset()


class ProposalAnswer(NamedTuple):
    """The user's approval or rejection of a proposal, or their revert of an approval."""

    id: str  # the proposal's; a revert has its own
    door: str
    signal: str
    kind: AnswerKind
    old: float | None  # None where format 1 did not keep it
    new: float  # in a rejection, the weight that was turned down
    at: datetime
    grounds: Grounds = Grounds()
    others: tuple[WeightMove, ...] = ()  # the weights that moved with it
    counted: Counted | None = None  # None in format 1, which kept only the numbers in `grounds`
    reverts: str | None = None  # the id of an approval


class Proposal(NamedTuple):
    """A change of one signal's weight that the evidence supports."""

    id: str
    door: str
    move: WeightMove
    others: tuple[WeightMove, ...]  # the weights that would move with it
    grounds: Grounds
    since: datetime | None  # the signal's last answer
    counted: Counted


class Revert(NamedTuple):
    """The changes of weight that taking back an approval would make."""

    id: str
    approval: ProposalAnswer
    move: WeightMove
    others: tuple[WeightMove, ...]
    counted: Counted


class ProposalEvidence(NamedTuple):
    """A door's ratings and trades, and the user's answers to its earlier proposals."""

    door: str
    recs: Sequence[Rec]
    linked: Mapping[str, Sequence[Trade]]  # by the rec's id
    trades: Sequence[Trade]  # all trades, whether or not they are linked to a rec
    answers: Sequence[ProposalAnswer]

    def answers_on(self, signal: str) -> list[ProposalAnswer]:
        return [answer for answer in self.answers if answer.signal == signal]

    def dates(self, signal: str) -> tuple[Dates, Dates]:
        """Return the dates of the signal's ratings, and of its creditable trades in table order."""
        recs = [rec for rec in self.recs if signal in rec.signals]
        own = {trade.id for rec in recs for trade in self.linked.get(rec.id, ())}
        return (
            {rec.id: rec.state.acted_at for rec in recs if rec.state.fit},
            {t.id: t.exit_at for t in self.trades if t.id in own and t.is_creditable},
        )

    def counted(self, signal: str) -> Counted:
        return Counted(*map(frozenset, self.dates(signal)))

    def unanswered(self, signal: Signal) -> Signal:
        """Return the signal's figures, counting only evidence newer than its last answer."""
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
    """Return a proposal for each signal whose new evidence supports one."""
    if rate.dispositioned < DISPOSITIONS_NEEDED:
        return ()
    found = (_proposal(evidence, evidence.unanswered(signal), weigh) for signal in signals)
    return tuple(proposal for proposal in found if proposal)


def reverts(evidence: ProposalEvidence, weigh: Weigh) -> tuple[Revert, ...]:
    """Return a revert for each signal's newest standing approval, the newest first."""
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
    """Return the signal's figures that justify a proposal, which are empty if none does."""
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
    """Return the move of the signal's own weight, and the moves of others that follow from it."""

    def move(name: str) -> WeightMove:
        return WeightMove(name, before.get(name, DEFAULT_WEIGHT), after.get(name, DEFAULT_WEIGHT))

    others = [move(name) for name in sorted(before) if name != signal]
    return move(signal), tuple(m for m in others if decimal(m.old) != decimal(m.new))


def _digests(door: str, signal: Signal, grounds: Grounds) -> Iterable[str]:
    """Yield the evidence that a proposal's id is made from.

    It covers only the signal's own ratings and trades, so another signal's trade changes no id.
    """
    if grounds.ratings:
        yield f"{door}/{signal.name}: {signal.ratings} fits, {signal.mean_fit:.6f}"
    if grounds.trades:
        yield f"{door}/{signal.name}: {signal.trades} trades, {signal.weighted_hit_rate:.6f}"


def _id(*parts: str) -> str:
    return f"{zlib.crc32(' '.join(parts).encode()):08x}"


def standing(answers: Sequence[ProposalAnswer]) -> list[ProposalAnswer]:
    """Return the approvals that have not been reverted, oldest first."""
    reverted = {answer.reverts for answer in answers}
    return [a for a in answers if a.kind is AnswerKind.APPROVED and a.id not in reverted]


def weights_from(approvals: Iterable[ProposalAnswer]) -> dict[str, float]:
    return {approval.signal: approval.new for approval in approvals}


def newer(fits: Dates, trades: Dates, answers: Sequence[ProposalAnswer]) -> Counted:
    """Return the evidence that no answer has counted, dated from the last answer's day on."""
    last = answers[-1].at
    new_fits, new_trades = _from_day(fits, last), _from_day(trades, last)
    for answer in answers:
        counted = answer.counted or Counted(
            _oldest(fits, answer.grounds.ratings, answer.at),
            _oldest(trades, answer.grounds.trades, answer.at),
        )
        new_fits -= counted.recs
        new_trades -= counted.trades
    return Counted(new_fits, new_trades)


def _from_day(dates: Dates, moment: datetime) -> frozenset[str]:
    """Return the ids dated on the moment's day or later, since many sources give no time of day."""
    return frozenset(id_ for id_, at in dates.items() if at is None or at.date() >= moment.date())


def _oldest(dates: Dates, number: int, undated: datetime) -> frozenset[str]:
    return frozenset(sorted(dates, key=lambda id_: dates[id_] or undated)[:number])
