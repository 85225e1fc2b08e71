"""Which drives are built into each machine, and which of them have gone missing."""

from typing import NamedTuple

from fenris.core.state.database import Connection, recall, remember
from fenris.drives.rules.power import DriveFeed, Moment

INTERNAL_DRIVES = "internal_drives"

FEEDS = "feeds"


class InternalDrive(NamedTuple):
    """A drive as the kernel lists it, which does not depend on any source's answering."""

    host: str
    path: str
    identity: str
    missing_since: int | None = None


def load_internal(db: Connection) -> dict[str, InternalDrive]:
    """By the drive's id."""
    return {
        id_: InternalDrive(**values) for id_, values in (recall(db, INTERNAL_DRIVES) or {}).items()
    }


def save_internal(db: Connection, drives: dict[str, InternalDrive]) -> None:
    if drives != load_internal(db):
        remember(db, INTERNAL_DRIVES, {id_: drive._asdict() for id_, drive in drives.items()})


def alert_subject(id_: str, since: int) -> str:
    """Of the alert. Each disappearance has its own."""
    return f"drive/{id_}/missing/{since}"


def missing(db: Connection, now: int) -> dict[str, int]:
    """Since when, by the drive's id. To acknowledge the alert is to say that it was meant."""
    since = {id_: drive.missing_since for id_, drive in load_internal(db).items()}
    gone = {id_: at for id_, at in since.items() if at is not None and at <= now}
    query = "SELECT 1 FROM alerts WHERE subject = ? AND acknowledged_at IS NOT NULL"
    return {
        id_: at
        for id_, at in gone.items()
        if not db.execute(query, [alert_subject(id_, at)]).fetchone()
    }


def load_feeds(db: Connection) -> dict[str, DriveFeed]:
    """By the drive's id."""
    return {
        id_: DriveFeed(Moment(*heard), fell_back and Moment(*fell_back))
        for id_, (heard, fell_back) in (recall(db, FEEDS) or {}).items()
    }


def save_feeds(db: Connection, feeds: dict[str, DriveFeed]) -> None:
    remember(db, FEEDS, feeds)
