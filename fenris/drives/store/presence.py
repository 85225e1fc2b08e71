"""Which drives are built into each machine, and which of them have gone missing."""

from typing import NamedTuple

from fenris.core.state.database import Connection, recall, remember

KEY = "internal_drives"


class Internal(NamedTuple):
    """A drive as the kernel lists it, which does not depend on any source's answering."""

    host: str
    path: str
    identity: str
    missing_since: int | None = None


def load(db: Connection) -> dict[str, Internal]:
    """By the drive's id."""
    return {id_: Internal(**values) for id_, values in (recall(db, KEY) or {}).items()}


def save(db: Connection, drives: dict[str, Internal]) -> None:
    if drives != load(db):
        remember(db, KEY, {id_: drive._asdict() for id_, drive in drives.items()})


def subject(id_: str, since: int) -> str:
    """Of the alert. Each disappearance has its own."""
    return f"drive/{id_}/missing/{since}"


def missing(db: Connection, now: int) -> dict[str, int]:
    """Since when, by the drive's id. To acknowledge the alert is to say that it was meant."""
    since = {id_: drive.missing_since for id_, drive in load(db).items()}
    gone = {id_: at for id_, at in since.items() if at is not None and at <= now}
    query = "SELECT 1 FROM alerts WHERE subject = ? AND acknowledged_at IS NOT NULL"
    return {
        id_: at for id_, at in gone.items() if not db.execute(query, [subject(id_, at)]).fetchone()
    }
