"""Corpus shift: whether the text behind a door has changed its subject."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fenris.alerts.store import OpenAlerts
from fenris.core.conditions import AlertKind, Condition, door_condition, door_subject
from fenris.core.context import Context
from fenris.core.result import Result
from fenris.core.times import day_in_words
from fenris.core.workspace import tables_in
from fenris.drift.detectors.detector import Detector, undecided
from fenris.drift.rules.states import Drift
from fenris.recs.section import RecsSection

if TYPE_CHECKING:
    from fenris.drift.rules.embedding import CorpusShift


def _measure(context: Context) -> "Result[dict[str, CorpusShift]]":
    files = tables_in(context.workspace.embeddings)
    specs = (door.spec for door in context[RecsSection].doors)
    with_vectors = [spec for spec in specs if spec.settings.corpus or spec.name in files]
    if not with_vectors:
        return Result({})
    from fenris.drift.vector_reader import read_shifts

    return read_shifts(context, with_vectors, files)


def _conditions(by_door: "dict[str, CorpusShift]", open_alerts: OpenAlerts) -> Iterator[Condition]:
    for door, found in by_door.items():
        if found.state is Drift.SHIFTED:
            doubt = ", from few chunks" if found.is_thin else ""
            text = f"its corpus has changed subject (distance {found.distance:.2f}{doubt})"
            yield door_condition(AlertKind.EMBEDDING_SHIFT, door, text)
        elif found.state is Drift.INSUFFICIENT_DATA:
            yield from undecided(open_alerts, AlertKind.EMBEDDING_SHIFT, door_subject(door))
        if found.stopped_on is not None:
            text = f"its corpus has had no new text since {day_in_words(found.stopped_on)}"
            yield door_condition(AlertKind.SILENT_FEED, door, text)


CORPUS = Detector("corpus", _measure, _conditions)
