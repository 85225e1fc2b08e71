"""What the user said of a door's weights, and which evidence is newer than that."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

Dates = Mapping[str, datetime | None]  # of each piece of evidence, by its id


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
    """The evidence that a signal had: the ids of its rated recs, and of its creditable trades."""

    recs: frozenset[str] = frozenset()
    trades: frozenset[str] = frozenset()


class ProposalAnswer(NamedTuple):
    id: str  # the proposal's; a revert has its own
    door: str
    signal: str
    kind: AnswerKind
    old: float | None  # None where format 1 did not keep it
    new: float  # of a rejection, the weight that was turned down
    at: datetime
    grounds: Grounds = Grounds()
    others: tuple[WeightMove, ...] = ()  # the weights that moved with it
    counted: Counted | None = None  # None in format 1, which kept only the numbers in `grounds`
    reverts: str | None = None  # the id of an approval


def standing(answers: Sequence[ProposalAnswer]) -> list[ProposalAnswer]:
    """The approvals that were not reverted, oldest first."""
    reverted = {answer.reverts for answer in answers}
    return [a for a in answers if a.kind is AnswerKind.APPROVED and a.id not in reverted]


def weights_from(approvals: Iterable[ProposalAnswer]) -> dict[str, float]:
    return {approval.signal: approval.new for approval in approvals}


def newer(fits: Dates, trades: Dates, answers: Sequence[ProposalAnswer]) -> Counted:
    """What none of a signal's answers has counted, and is not from before the last one's day."""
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
    """The day decides, since many apps and brokers give no time."""
    return frozenset(id_ for id_, at in dates.items() if at is None or at.date() >= moment.date())


def _oldest(dates: Dates, number: int, undated: datetime) -> frozenset[str]:
    return frozenset(sorted(dates, key=lambda id_: dates[id_] or undated)[:number])
