"""Model drift: a model's recent error against its usual one."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from fenris.core.context import Context
from fenris.core.figures import count
from fenris.core.result import Result
from fenris.core.times import date_of, day_in_words
from fenris.drift.detectors.detector import SLOW_SLIDE, Detector, Inputs, OpenAlerts, undecided
from fenris.drift.rules.states import Drift
from fenris.drives.section import MODEL_SUBJECTS, AlertKind, Condition

if TYPE_CHECKING:
    from fenris.drift.rules.predictions import Accuracy


def _measure(context: Context, inputs: Inputs) -> "Result[Accuracy | None]":
    predictions, now = inputs.tables.predictions.value, context.now
    if predictions is None:
        return Result(None)
    if not predictions.series:
        return Result(None, unreadable=(MODEL_SUBJECTS,))  # an emptied table is no recovery
    from fenris.drift.rules.accuracy import accuracy

    score = partial(accuracy, predictions, now.timestamp())
    return Result(context.section("model", (predictions,), score, lambda _: now + SLOW_SLIDE))


def _conditions(accuracy: "Accuracy | None", open_alerts: OpenAlerts) -> Iterator[Condition]:
    if accuracy is None:
        return
    yield from _silences(accuracy)
    for model in accuracy.models:
        kind, subject = AlertKind.MODEL_DRIFT, MODEL_SUBJECTS + "/".join(model.key)
        if model.state is Drift.DRIFTING:
            text = f"{model.key}: the last 30 days' error is {model.ratio:.1f}x the usual"
            yield Condition(kind, subject, text)
        elif model.state is Drift.INSUFFICIENT_DATA or model.stopped_on is not None:
            yield from undecided(open_alerts, kind, subject)


def _silences(accuracy: "Accuracy") -> Iterator[Condition]:
    kind, remedy = AlertKind.SILENT_FEED, "check the program that writes them"
    if accuracy.stopped_on is not None:
        text = f"predictions stopped on {day_in_words(accuracy.stopped_on)}; {remedy}"
        yield Condition(kind, MODEL_SUBJECTS, text)
    for day, (first, *others) in accuracy.stops.items():
        whose = f"{first} and {count(len(others), 'more model')}" if others else first
        text = f"predictions of {whose} stopped on {day_in_words(day)}; {remedy}"
        yield Condition(kind, f"{MODEL_SUBJECTS}{date_of(day)}", text)


MODEL = Detector("model", _measure, _conditions)
