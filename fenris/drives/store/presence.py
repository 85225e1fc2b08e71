"""Which internal drives have gone missing, and when each sampled drive last answered."""

from typing import NamedTuple

from fenris.core.state.database import Connection, recall, remember
from fenris.drives.rules.power import DriveFeed, Moment

INTERNAL_DRIVES = "internal_drives"

FEEDS = "feeds"


class InternalDrive(NamedTuple):
    """A drive as the kernel lists it, whether or not any source can read it."""

    host: str
    path: str
    identity: str
    missing_since: int | None = None


def load_internal(db: Connection) -> dict[str, InternalDrive]:
    """Return the drives that are built into each machine, by id."""
    return {
        id_: InternalDrive(**values) for id_, values in (recall(db, INTERNAL_DRIVES) or {}).items()
    }


def save_internal(db: Connection, drives: dict[str, InternalDrive]) -> None:
    if drives != load_internal(db):
        remember(db, INTERNAL_DRIVES, {id_: drive._asdict() for id_, drive in drives.items()})


def alert_subject(id_: str, since: int) -> str:
    """Return the subject of a missing drive's alert. Each disappearance has its own."""
    return f"drive/{id_}/missing/{since}"


def missing(db: Connection, now: int) -> dict[str, int]:
    """Return since when each drive has been missing, by id, unless the user acknowledged it."""
    since = {id_: drive.missing_since for id_, drive in load_internal(db).items()}
    gone = {id_: at for id_, at in since.items() if at is not None and at <= now}
    query = "SELECT 1 FROM alerts WHERE subject = ? AND acknowledged_at IS NOT NULL"
    return {
        id_: at
        for id_, at in gone.items()
        if not db.execute(query, [alert_subject(id_, at)]).fetchone()
    }


def load_feeds(db: Connection) -> dict[str, DriveFeed]:
    """Return when each sampled drive last answered, by id."""
    return {
        id_: DriveFeed(Moment(*heard), fell_back and Moment(*fell_back))
        for id_, (heard, fell_back) in (recall(db, FEEDS) or {}).items()
    }


def save_feeds(db: Connection, feeds: dict[str, DriveFeed]) -> None:
    remember(db, FEEDS, feeds)
