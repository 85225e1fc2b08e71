"""What a detector is, what it is given, and where its findings are kept."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import Generic, NamedTuple

from fenris.alerts.store import OpenAlerts
from fenris.core.conditions import AlertKind, Condition
from fenris.core.context import Context
from fenris.core.result import Result, T
from fenris.core.times import DAY, day_in_words

# How late a window of many days may be.
SLOW_SLIDE = timedelta(minutes=15)


class Detector(NamedTuple, Generic[T]):
    name: str  # as on the screen
    measure: Callable[[Context], Result[T]]
    conditions: Callable[[T, OpenAlerts], Iterable[Condition]]


def undecided(open_alerts: OpenAlerts, kind: AlertKind, subject: str) -> Iterator[Condition]:
    """For a detector that has too little new data to tell. That is no recovery, so its alert,
    if it has one, goes on until the data say otherwise or the user acknowledges it."""
    alert = open_alerts.get((kind, subject))
    if alert and alert.acknowledged_at is None:
        then = f"{alert.text}, as of {day_in_words(alert.at // DAY)}"
        yield Condition(kind, subject, f"{then}; there is too little new data to tell if it ended")


class StoredCorpora(NamedTuple):
    fingerprints: object  # only compared: it changes when embedded chunks do
