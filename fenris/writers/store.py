"""Each day's top writers by name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fenris.core.state.damage import sound
from fenris.core.state.database import Connection, recall, remember
from fenris.writers.rules.shares import OTHERS, UNATTRIBUTED, BlindSpot, Writer

KEPT_A_DAY = 12
SHOWN_DAYS = 7
WHOLE_MACHINE = 0  # in place of a drive's number, for writers whose drive is not known


class Writers(NamedTuple):
    """One drive's, largest first."""

    top: tuple[Writer, ...] = ()
    since_boot: bool = False  # nothing has been measured between two samples yet


def add(db: Connection, day: int, drive: int, writers: Iterable[Writer]) -> None:
    upsert = (
        "INSERT INTO writers (day, drive, name, bytes, estimated) "
        "VALUES (:day, :drive, :name, :bytes, :estimated) ON CONFLICT DO UPDATE "
        "SET bytes = bytes + excluded.bytes, estimated = estimated OR excluded.estimated"
    )
    place = {"day": day, "drive": drive}
    db.executemany(upsert, (place | writer._asdict() for writer in writers))
    named = [w for w in by_day(db, drive, day, day)[day] if w.name not in (OTHERS, UNATTRIBUTED)]
    for minor in named[KEPT_A_DAY:]:
        delete = "DELETE FROM writers WHERE day = ? AND drive = ? AND name = ?"
        db.execute(delete, (day, drive, minor.name))
        db.execute(upsert, place | minor._asdict() | {"name": OTHERS})


def by_day(db: Connection, drive: int, first: int, last: int) -> dict[int, list[Writer]]:
    query = (
        "SELECT day, name, bytes, estimated FROM writers "
        "WHERE day BETWEEN ? AND ? AND drive = ? ORDER BY day, bytes DESC"
    )
    days = defaultdict(list)
    for day, name, written, estimated in sound("writers", db.execute(query, (first, last, drive))):
        days[day].append(Writer(name, written, bool(estimated)))
    return days


def totals(db: Connection, first: int, last: int) -> dict[int, tuple[Writer, ...]]:
    query = (
        "SELECT drive, name, sum(bytes) AS bytes, max(estimated) AS estimated FROM writers "
        "WHERE day BETWEEN ? AND ? GROUP BY drive, name ORDER BY sum(bytes) DESC, name"
    )
    by_drive: dict[int, tuple[Writer, ...]] = defaultdict(tuple)
    for drive, name, written, estimated in sound("writers", db.execute(query, (first, last))):
        by_drive[drive] += (Writer(name, written, bool(estimated)),)
    return dict(by_drive)


def recent(db: Connection, today: int) -> dict[int, Writers]:
    by_drive = {}
    first = recall(db, "writers_since_boot")
    if first and 0 <= today - first["day"] < SHOWN_DAYS:
        for drive, stored in first["drives"].items():
            top = tuple(Writer(name, written, estimated) for name, written, estimated in stored)
            by_drive[int(drive)] = Writers(top, since_boot=True)
    measured = totals(db, today - SHOWN_DAYS + 1, today)
    return by_drive | {drive: Writers(top) for drive, top in measured.items()}


def keep_since_boot(db: Connection, day: int, by_drive: Mapping[int, list[Writer]]) -> None:
    drives = {
        drive: [[w.name, w.bytes, w.estimated] for w in top] for drive, top in by_drive.items()
    }
    remember(db, "writers_since_boot", {"day": day, "drives": drives})


def blind_spot(db: Connection) -> BlindSpot | None:
    cause, mend = recall(db, "blind_spot"), recall(db, "blind_spot_remedy") or {}
    if cause is None:
        return None
    return BlindSpot(cause, mend.get("remedy", ""), tuple(mend.get("commands", ())))


def keep_blind_spot(db: Connection, found: BlindSpot) -> None:
    remember(db, "blind_spot", found.cause)
    remember(db, "blind_spot_remedy", {"remedy": found.remedy, "commands": list(found.commands)})
