"""Model drift: a model's recent error against its usual one."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from fenris.alerts.store import OpenAlerts
from fenris.core.conditions import MODEL_SUBJECTS, AlertKind, Condition
from fenris.core.context import Context
from fenris.core.figures import count
from fenris.core.result import Result, combined
from fenris.core.times import date_of, day_in_words
from fenris.drift.detectors.detector import SLOW_SLIDE, Detector, undecided
from fenris.drift.rules.states import Drift

if TYPE_CHECKING:
    from fenris.drift.rules.predictions import Accuracy


def _measure(context: Context) -> "Result[Accuracy | None]":
    if not context.has_table("predictions"):
        return Result(None)
    from fenris.databases.table_reader import read_table
    from fenris.drift.rules.accuracy import accuracy
    from fenris.drift.tables.predictions import PREDICTIONS

    table, now = read_table(context, PREDICTIONS), context.now
    if (predictions := table.value) is None:
        return combined(None, [table])
    if not predictions.series:  # an emptied table is no recovery
        return combined(None, [table, Result(None, unreadable=(MODEL_SUBJECTS,))])

    score = partial(accuracy, predictions, now.timestamp())
    found = context.memoized("model", (predictions,), score, lambda _: now + SLOW_SLIDE)
    return combined(found, [table])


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
