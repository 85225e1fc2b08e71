"""The section that holds each door's value, signals, weights and proposals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fenris.core import figures
from fenris.core.conditions import AlertKind, Condition, door_condition
from fenris.core.context import Context, Loading
from fenris.core.problems import Result
from fenris.core.report import Section
from fenris.core.state.damage import or_else
from fenris.core.state.database import Connection
from fenris.drift.section import MODEL, DriftSection
from fenris.recs.rules.action_rate import RateBand
from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.recs.section import Door
from fenris.trades.rules.trade import Amounts, Trade, trades_by_rec
from fenris.trades.section import TradesSection
from fenris.value import store
from fenris.value.rules import value
from fenris.value.rules.proposals import (
    Proposal,
    ProposalAnswer,
    ProposalEvidence,
    Revert,
    proposals,
    reverts,
    standing,
    weights_from,
)
from fenris.value.rules.value import Composite, Signal, Value, ValueKind, composite

RED_ANSWERS_NEEDED = 5


@dataclass(frozen=True)
class ValuedDoor(Door):
    """A door, with what its advice was worth and the weights of its signals."""

    value: Value | None
    signals: tuple[Signal, ...]
    weights: dict[str, float]
    proposals: tuple[Proposal, ...]
    answers: tuple[ProposalAnswer, ...]  # to its proposals, oldest first
    reverts: tuple[Revert, ...]  # those that could be made, the newest approval's first
    composite: Composite

    @property
    def total_value(self) -> float | None:
        return self.value.total if self.value else None

    @property
    def diverges(self) -> bool:
        """Whether its advice is followed, and following it loses."""
        return self.rate.band is RateBand.GREEN and self.value is not None and self.value.is_loss


@dataclass(frozen=True, kw_only=True)
class ValueSection(Section):
    """The doors with their value, and the sections that it was computed from."""

    doors: tuple[ValuedDoor, ...]
    trades: TradesSection
    drift: DriftSection

    def door(self, name: str) -> ValuedDoor | None:
        return next((door for door in self.doors if door.name == name), None)


class StoredAnswers(NamedTuple):
    by_door: dict[str, tuple[ProposalAnswer, ...]]


def load(db: Connection, loading: Loading) -> StoredAnswers:
    return StoredAnswers(or_else(db, partial(store.load, db, until=loading.workspace.as_of), {}))


def read(context: Context) -> Result[ValueSection]:
    trades, drift = context[TradesSection], context[DriftSection]
    doors = tuple(_valued(context, door, trades.all, drift) for door in trades.recs.doors)
    conditions = tuple(found for door in doors for found in _conditions(door))
    return Result(
        ValueSection(
            basis=context.basis,
            now=context.now,
            doors=doors,
            trades=trades,
            drift=drift,
            conditions=conditions,
        )
    )


def _valued(
    context: Context, door: Door, trades: Sequence[Trade], drift: DriftSection
) -> ValuedDoor:
    recs, answers = door.recs, context[StoredAnswers].by_door.get(door.name, ())
    accuracy = drift[MODEL] if door.name == context.settings.drift.door else None
    drifting_share = accuracy.drifting_share if accuracy else None

    def build() -> ValuedDoor:
        linked = trades_by_rec(recs, trades) if trades else {}
        signals = value.signals(recs, linked, trades)
        evidence = ProposalEvidence(door.name, recs, linked, trades, answers)
        breakdown = _newest_breakdown(recs)

        def weigh(approved: Mapping[str, float]) -> dict[str, float]:
            chosen = {**door.spec.settings.weights, **approved}
            return chosen | composite(breakdown, drifting_share, chosen).weights

        weights = weigh(weights_from(standing(answers)))
        return ValuedDoor(
            **vars(door),
            value=value.door_value(recs, linked),
            signals=signals,
            weights=weights,
            proposals=proposals(evidence, door.rate, signals, weigh),
            answers=answers,
            reverts=reverts(evidence, weigh),
            composite=composite(breakdown, drifting_share, weights),
        )

    return context.memoized(("value", door.name), (door, trades, answers, drifting_share), build)


def _newest_breakdown(recs: Sequence[Rec]) -> dict[str, float]:
    having = [rec for rec in recs if rec.drift_breakdown]
    if not having:
        return {}
    return max(having, key=lambda rec: (rec.created_at, rec.id)).drift_breakdown or {}


def amount(value: Value, door: str, part: Amounts | None = None) -> str:
    """Format a door's value, or a part of it, in the unit of its kind."""
    amounts = part or value.totals
    if value.kind is ValueKind.PNL or value.is_mixed:
        return figures.monies(amounts)
    figure = amounts[None]
    sign = "+" if figure > 0 else ""
    if value.kind is ValueKind.OUTCOME and door == STORAGE_DOOR:
        return sign + figures.daily(figure)
    return sign + figures.significant(figure, 3)


def _conditions(door: ValuedDoor) -> Iterator[Condition]:
    if door.diverges and door.value:
        text = f"its advice is followed, but its value is {amount(door.value, door.name)}"
        yield door_condition(AlertKind.DIVERGENCE, door.name, text)
    if door.rate.band is RateBand.RED and door.rate.answered >= RED_ANSWERS_NEEDED:
        text = f"only {door.rate.acted} of {door.rate.answered} recs were acted on"
        yield door_condition(AlertKind.RED_BAND, door.name, text)
