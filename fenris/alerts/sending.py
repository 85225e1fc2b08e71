"""Getting alerts to their receivers. A try is recorded before it is made, under the write lock,
so no two processes make the same one, and a crash can't hide it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, TypeVar

from fenris.alerts import deliveries, rules
from fenris.alerts import store as alerts
from fenris.alerts.receivers import Receiver, digest, receivers_of
from fenris.alerts.rules import Deliveries, Delivery
from fenris.alerts.store import StoredAlert
from fenris.alerts.unsent import CAUSES
from fenris.core.problems import FenrisError
from fenris.core.secret_settings import secret
from fenris.core.settings import Settings
from fenris.core.state.database import Connection
from fenris.core.times import seconds
from fenris.core.workspace import Workspace

T = TypeVar("T")

TEST_MESSAGE = "This is a test. Fenris's alerts will arrive here."


class Sent(NamedTuple):
    receiver: Receiver
    alert_ids: list[int]
    has_failed: bool


class Sender:
    """For one receiver."""

    def __init__(self, workspace: Workspace, receiver: Receiver) -> None:
        self._workspace = workspace
        self._receiver = receiver
        try:
            self._urls = secret(receiver.setting, workspace.root)
        except FenrisError as error:
            raise FenrisError(f"{receiver.name}: {error}") from error

    def due(self, db: Connection) -> Deliveries:
        owed = {key: self._as_it_stands(found) for key, found in self._owed(db).items()}
        return {key: found for key, found in owed.items() if rules.is_due(found, self._now())}

    def send_due(self) -> Sent:
        """A try that fails and reaches nobody leaves the other alerts to the next sync."""
        sent, has_failed = [], False
        while claimed := self._claim():
            alert, before = claimed
            after = self._try(alert, before)
            if after is None:
                sent.append(alert.id)
                continue
            has_failed = True
            if after.reached == before.reached:
                break
        return Sent(self._receiver, sent, has_failed)

    def test(self) -> Sent:
        """A receiver that takes the test is mended, so it is sent what it is owed."""
        from fenris.alerts import messages

        if failure := messages.send(self._urls, TEST_MESSAGE):
            cause, remedy = CAUSES[failure]
            raise FenrisError(f"{self._receiver.name}: {cause}; {remedy}")
        with self._workspace.state.reading() as db:
            if not self._owed(db):
                return Sent(self._receiver, [], has_failed=False)
        with self._workspace.state.writing() as db:
            self._start_afresh(db, self._owed(db))
        return self.send_due()

    def _claim(self) -> tuple[StoredAlert, Delivery] | None:
        """The least tried goes first, so that no alert is stuck behind one that is refused."""
        with self._workspace.state.writing() as db:
            due = self.due(db)
            if not due:
                return None
            key = min(due, key=lambda each: due[each].tries)
            begun = rules.begun(due[key], digest(self._urls), self._now())
            deliveries.put(db, {key: begun})
            return next(alert for alert in alerts.load(db) if alert.id == key[0]), begun

    def _try(self, alert: StoredAlert, delivery: Delivery) -> Delivery | None:
        """Gives None if the alert has arrived."""
        from fenris.alerts import messages

        key, state = (alert.id, self._receiver.id), self._workspace.state

        def note_reached(target: str) -> None:
            nonlocal delivery
            delivery = delivery._replace(reached=(*delivery.reached, target), tried_at=self._now())
            with state.writing() as db:
                deliveries.put(db, {key: delivery})

        failure = messages.send(self._urls, _text(alert, delivery), delivery.reached, note_reached)
        with state.writing() as db:
            if failure:
                delivery = rules.failed(delivery, failure)
                deliveries.put(db, {key: delivery})
                return delivery
            deliveries.arrived(db, *key)
            missed = {each: found for each, found in self._owed(db).items() if not found.unanswered}
            self._start_afresh(db, missed)
            return None

    def _owed(self, db: Connection) -> Deliveries:
        owed = deliveries.load(db).items()
        return {key: found for key, found in owed if key[1] == self._receiver.id}

    def _as_it_stands(self, delivery: Delivery) -> Delivery:
        """A URL that has not been tried starts afresh. One that has does not, or a timer and a
        monitor with different values of a variable would start each other afresh for ever."""
        is_tried = digest(self._urls) in delivery.urls
        return delivery if is_tried else rules.afresh(delivery, self._now())

    def _start_afresh(self, db: Connection, owed: Deliveries) -> None:
        deliveries.put(db, {key: rules.afresh(found, self._now()) for key, found in owed.items()})

    def _now(self) -> int:
        return seconds(self._workspace.now())


def send_tests(workspace: Workspace, settings: Settings) -> dict[int, Future[Sent]]:
    """Start a test for each receiver, by its number. A result raises if its test did not arrive."""
    if not settings.alerts.notify:
        raise FenrisError('nothing is configured; set [alerts] notify = ["URL"] in fenris.toml')
    if not workspace.is_real(settings):
        raise FenrisError("nothing is sent under --now, or in the demo; run it without")
    receivers = receivers_of(settings)
    if workspace.state.path.exists():
        with workspace.state.writing() as db:
            deliveries.follow_settings(db, receivers)

    def test(receiver: Receiver) -> Sent:
        return Sender(workspace, receiver).test()

    return {each.number: in_background(partial(test, each)) for each in receivers.values()}


def in_background(work: Callable[[], T]) -> Future[T]:
    """An executor would not do: a monitor could not quit before its threads had ended."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="fenris alerts", daemon=True).start()
    return future


def _text(alert: StoredAlert, delivery: Delivery) -> str:
    ended = " (this has since ended)" if alert.ended_at else ""
    is_repeat = delivery.unanswered > 1  # the try that is being made is one of them
    return alert.text + ended + (" (you may have had this already)" if is_repeat else "")
