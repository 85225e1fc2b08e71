"""Stored alerts, the receivers that have yet to take each, and the tries to send them."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from fenris.alerts.rules import Deliveries, Delivery, DeliveryFailure
from fenris.core.state.database import Connection, insert, recall, remember, select

# In place of receivers, for an alert stored under --now: it is sent only if it still holds.
AS_OF = ("as of",)


class StoredAlert(NamedTuple):
    """An alert, which lasts from the start of its condition to its end."""

    id: int
    kind: str
    subject: str
    text: str
    at: int
    acknowledged_at: int | None
    ended_at: int | None
    unsent: tuple[str, ...]


OpenAlerts = Mapping[tuple[str, str], StoredAlert]  # by kind and subject


class StoredAlerts(NamedTuple):
    """What a Report needs of the stored alerts."""

    open: OpenAlerts
    deliveries: Deliveries


def load(db: Connection, *, everything: bool = False) -> tuple[StoredAlert, ...]:
    """Return the alerts that have not ended or are still to be sent, or else `everything`."""
    where = "" if everything else "WHERE ended_at IS NULL OR unsent != '[]'"
    alerts = []
    for row in select(db, "alerts", f"{where} ORDER BY id"):
        row["unsent"] = tuple(json.loads(row["unsent"]))
        alerts.append(StoredAlert(**row))
    return tuple(alerts)


def start(db: Connection, kind: str, subject: str, text: str, now: int, to: list[str]) -> bool:
    row = {"kind": kind, "subject": subject, "text": text, "at": now, "unsent": json.dumps(to)}
    return insert(db, "alerts", row, "IGNORE").rowcount > 0


def end(db: Connection, id_: int, now: int) -> None:
    db.execute("UPDATE alerts SET ended_at = ? WHERE id = ? AND ended_at IS NULL", (now, id_))


def acknowledge(db: Connection, id_: int, now: int) -> bool:
    update = (
        "UPDATE alerts SET acknowledged_at = ?, unsent = '[]' "
        "WHERE id = ? AND acknowledged_at IS NULL AND ended_at IS NULL"
    )
    return db.execute(update, (now, id_)).rowcount > 0


def unacknowledge(db: Connection, before: StoredAlert) -> None:
    """Reopen an alert, and owe it again to the receivers that had yet to take it."""
    db.execute("UPDATE alerts SET acknowledged_at = NULL WHERE id = ?", (before.id,))
    set_unsent(db, before.id, before.unsent)


def set_unsent(db: Connection, id_: int, receivers: Iterable[str]) -> None:
    update = "UPDATE alerts SET unsent = ? WHERE id = ? AND acknowledged_at IS NULL"
    db.execute(update, (json.dumps(list(receivers)), id_))


def deliveries(db: Connection) -> Deliveries:
    """Return a Delivery for each alert and each receiver that has yet to take it."""
    tried = _tried(db)
    owed = ((alert.id, receiver) for alert in load(db) for receiver in alert.unsent)
    return {key: tried.get(key, Delivery()) for key in owed}


def put_deliveries(db: Connection, changed: Deliveries) -> None:
    """Store the changed deliveries. An acknowledged alert keeps its own, in case of an undo."""
    current = {alert.id for alert in load(db)}
    rows = [
        {"alert": alert, "receiver": receiver, **delivery._asdict()}
        for (alert, receiver), delivery in (_tried(db) | changed).items()
        if alert in current
    ]
    if changed:
        remember(db, "deliveries", rows)


def mark_arrived(db: Connection, alert_id: int, receiver: str) -> None:
    """Record that the receiver has taken the alert."""
    for alert in load(db):
        if alert.id == alert_id:
            set_unsent(db, alert.id, (each for each in alert.unsent if each != receiver))


def follow_settings(db: Connection, receivers: Collection[str]) -> None:
    """Pass the unsent alerts of removed receivers on to the next receivers that are added."""
    known = recall(db, "receivers")
    added = [] if known is None else [each for each in receivers if each not in known]
    if known or receivers:
        remember(db, "receivers", list(receivers))
    owed = deliveries(db)
    for alert in load(db):
        gone = [each for each in alert.unsent if each not in receivers]
        if not gone or alert.unsent == AS_OF or not (added or alert.ended_at):
            continue
        reached = tuple(target for each in gone for target in owed[alert.id, each].reached)
        put_deliveries(db, {(alert.id, receiver): Delivery(reached=reached) for receiver in added})
        still_owed = [each for each in receivers if each in alert.unsent or each in added]
        set_unsent(db, alert.id, still_owed)


def _tried(db: Connection) -> Deliveries:
    return {
        (row["alert"], row["receiver"]): Delivery(
            tries=row["tries"],
            unanswered=row["unanswered"],
            tried_at=row["tried_at"],
            failure=DeliveryFailure(row["failure"]) if row["failure"] else None,
            reached=tuple(row["reached"]),
            urls=tuple(row["urls"]),
        )
        for row in recall(db, "deliveries") or ()
    }
