"""The tries to send alerts. `alerts.unsent` says who is owed one; this says how that has gone."""

from collections.abc import Collection

from fenris.alerts import store as alerts
from fenris.alerts.rules import Deliveries, Delivery, DeliveryFailure
from fenris.core.state.database import Connection, recall, remember


def load(db: Connection) -> Deliveries:
    """One for each alert and receiver that is owed it."""
    tried = _tried(db)
    owed = ((alert.id, receiver) for alert in alerts.load(db) for receiver in alert.unsent)
    return {key: tried.get(key, Delivery()) for key in owed}


def put(db: Connection, changed: Deliveries) -> None:
    """Those of an open alert are kept though it is acknowledged, since that can be undone."""
    current = {alert.id for alert in alerts.load(db)}
    rows = [
        {"alert": alert, "receiver": receiver, **delivery._asdict()}
        for (alert, receiver), delivery in (_tried(db) | changed).items()
        if alert in current
    ]
    if changed:
        remember(db, "deliveries", rows)


def arrived(db: Connection, alert_id: int, receiver: str) -> None:
    for alert in alerts.load(db):
        if alert.id == alert_id:
            alerts.set_unsent(db, alert.id, (each for each in alert.unsent if each != receiver))


def follow_settings(db: Connection, receivers: Collection[str]) -> None:
    """What a receiver that has left the settings was owed passes to the next that are added."""
    known = recall(db, "receivers")
    added = [] if known is None else [each for each in receivers if each not in known]
    if known or receivers:
        remember(db, "receivers", list(receivers))
    owed = load(db)
    for alert in alerts.load(db):
        gone = [each for each in alert.unsent if each not in receivers]
        if not gone or alert.unsent == alerts.AS_OF or not (added or alert.ended_at):
            continue
        reached = tuple(target for each in gone for target in owed[alert.id, each].reached)
        put(db, {(alert.id, heir): Delivery(reached=reached) for heir in added})
        heirs = [each for each in receivers if each in alert.unsent or each in added]
        alerts.set_unsent(db, alert.id, heirs)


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
