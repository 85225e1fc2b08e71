"""Alerts: one row from the start of a condition to its end."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fenris.alerts.rules import Deliveries
from fenris.core.state.database import Connection, insert, select

# In place of receivers, for an alert stored under --now: it is sent only if it still holds.
AS_OF = ("as of",)


class StoredAlert(NamedTuple):
    id: int
    kind: str
    subject: str
    text: str
    at: int
    acknowledged_at: int | None
    ended_at: int | None
    unsent: tuple[str, ...]


def load(db: Connection, *, everything: bool = False) -> tuple[StoredAlert, ...]:
    """Those whose condition has not ended, and those that are still to be sent."""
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
    """The receivers that had yet to get it will get it after all."""
    db.execute("UPDATE alerts SET acknowledged_at = NULL WHERE id = ?", (before.id,))
    set_unsent(db, before.id, before.unsent)


def set_unsent(db: Connection, id_: int, receivers: Iterable[str]) -> None:
    update = "UPDATE alerts SET unsent = ? WHERE id = ? AND acknowledged_at IS NULL"
    db.execute(update, (json.dumps(list(receivers)), id_))


OpenAlerts = Mapping[tuple[str, str], StoredAlert]  # by kind and subject


class StoredAlerts(NamedTuple):
    """What a Report needs of the stored alerts."""

    open: OpenAlerts
    deliveries: Deliveries
