"""A door's figures, from its recs."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from fenris.core.context import Context
from fenris.core.workspace import INBOX
from fenris.drift.detectors.corpus import CORPUS
from fenris.drift.detectors.detector import DriftFindings
from fenris.drift.detectors.model import MODEL
from fenris.drift.rules.composite import composite
from fenris.drives.section import Door, Queue
from fenris.recs.reading import SLIDE, DoorRecs
from fenris.recs.rules import queue
from fenris.recs.rules.action_rate import action_rate
from fenris.recs.rules.rec import Rec
from fenris.value.rules import value
from fenris.value.rules.answers import standing, weights_from
from fenris.value.rules.proposals import ProposalEvidence, proposals, reverts
from fenris.value.rules.value import Trade


def doors_of(
    context: Context, doors: Sequence[DoorRecs], trades: Sequence[Trade], drift: DriftFindings
) -> tuple[Door, ...]:
    """The inbox is left out until it is used."""
    wants_inbox = INBOX in context.settings.doors or INBOX in drift[CORPUS]
    shown = [door for door in doors if door.spec.name != INBOX or door.recorded or wants_inbox]
    return tuple(_door(context, door, trades, drift) for door in shown)


def _door(context: Context, door: DoorRecs, trades: Sequence[Trade], drift: DriftFindings) -> Door:
    spec, recs, now = door.spec, door.recs, context.now
    answers = context.stored.answers.get(spec.name, ())
    accuracy = drift[MODEL] if spec.name == context.settings.drift.door else None
    drifting_share = accuracy.drifting_share if accuracy else None

    def build() -> Door:
        undecided = [rec for rec in recs if rec.state.disposition is None]
        rate = action_rate(recs, now, spec.window_days)
        linked = value.trades_by_rec(recs, trades) if trades else {}
        signals = value.signals(recs, linked, trades)
        evidence = ProposalEvidence(spec.name, recs, linked, trades, answers)
        breakdown = _newest_breakdown(recs)

        def weigh(approved: Mapping[str, float]) -> dict[str, float]:
            chosen = {**spec.settings.weights, **approved}
            return chosen | composite(breakdown, drifting_share, chosen).weights

        weights = weigh(weights_from(standing(answers)))
        return Door(
            spec=spec,
            recs=recs,
            recorded=door.recorded,
            pairing=door.pairing,
            waiting=tuple(rec for rec in undecided if rec.state.is_waiting(now)),
            snoozed=tuple(rec for rec in undecided if rec.state.is_snoozed(now)),
            rate=rate,
            value=value.door_value(recs, linked),
            signals=signals,
            weights=weights,
            proposals=proposals(evidence, rate, signals, weigh),
            answers=answers,
            reverts=reverts(evidence, weigh),
            composite=composite(breakdown, drifting_share, weights),
        )

    def valid_until(built: Door) -> datetime:
        return min([now + SLIDE, *(rec.state.snoozed_until or now for rec in built.snoozed)])

    inputs = door, trades, answers, drifting_share
    return context.section(("door", spec.name), inputs, build, valid_until)


def queue_of(context: Context, doors: Sequence[Door]) -> Queue:
    now = context.now

    def build() -> Queue:
        windows = {door.name: door.spec.window_days for door in doors}
        shown: list[Rec] = []
        folded: list[Rec] = []
        for rec in queue.in_order((rec for door in doors for rec in door.waiting), now):
            group = folded if queue.is_folded(rec, now, windows[rec.door]) else shown
            group.append(rec)
        return Queue(tuple(shown), tuple(folded))

    return context.section("queue", doors, build, lambda _: now + SLIDE)


def _newest_breakdown(recs: Sequence[Rec]) -> dict[str, float]:
    having = [rec for rec in recs if rec.drift_breakdown]
    if not having:
        return {}
    return max(having, key=lambda rec: (rec.created_at, rec.id)).drift_breakdown or {}
