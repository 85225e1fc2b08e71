"""What `state.db` holds for a Report, read in one consistent view."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from fenris.alerts import deliveries
from fenris.alerts import store as alerts
from fenris.alerts.deliveries import Deliveries
from fenris.alerts.store import StoredAlert
from fenris.core import notices
from fenris.core.decoding import stamp
from fenris.core.memo import Memo
from fenris.core.notices import Notice
from fenris.core.problems import BadInput
from fenris.core.result import Result
from fenris.core.settings import Settings
from fenris.core.state.damage import meet, met_by, or_else
from fenris.core.state.database import Connection, recall
from fenris.core.times import NEVER, day_of, moment_at, seconds
from fenris.core.workspace import Workspace
from fenris.drives.rules.baseline import Rating
from fenris.drives.rules.feed import DriveFeed
from fenris.drives.rules.readings import Reading
from fenris.drives.store import drive_records, feeds, presence, readings
from fenris.linux.disk_space import Space
from fenris.value import store as weights
from fenris.value.rules.answers import ProposalAnswer
from fenris.writers import store as writers
from fenris.writers.rules.shares import BlindSpot

if TYPE_CHECKING:
    from fenris.recs.rules.merge import Agreement

READINGS_WORTH_CACHING = 2000


class Stored(NamedTuple):
    drives: list[drive_records.DriveRecord]
    readings: dict[int, list[Reading]]
    ratings: dict[str, Rating]
    writers: dict[int, writers.Writers]
    agreements: "dict[str, dict[str, Agreement]]"
    answers: dict[str, tuple[ProposalAnswer, ...]]  # to proposals, by door
    spaces: dict[str, Space]  # by the drive's id
    mount_points: dict[str, list[str]]  # likewise
    missing: dict[str, int]  # since when, by the drive's id
    deliveries: Deliveries
    alerts: tuple[StoredAlert, ...] = ()
    notices: tuple[Notice, ...] = ()
    next_reading: int | None = None  # the first that is still later than now
    sampled_at: int | None = None
    paused: bool = False
    resumed_at: int = 0
    feeds: Mapping[str, DriveFeed] = {}  # by the drive's id
    blind_spot: BlindSpot | None = None
    corpora: object = None  # only compared: it changes when embedded chunks do


NOTHING = Stored([], {}, {}, {}, {}, {}, {}, {}, {}, {})


def read_stored(workspace: Workspace, settings: Settings, memo: Memo) -> Result[Stored]:
    path, now = workspace.state.path, workspace.now()
    database_doors = [name for name, door in settings.doors.items() if door.database]

    def load() -> Result[Stored]:
        with workspace.state.reading(tolerant=True) as db:
            catch_up = partial(memo.incremental, "readings", partial(_caught_up, db))
            thinned = or_else(db, partial(catch_up, READINGS_WORTH_CACHING), readings.Thinned())
            # The clock is read after the rows, so a sample that has just landed is not "later".
            found = _load(db, thinned.by_drive, workspace, database_doors)
            return Result(found, tuple(map(workspace.state.problem, met_by(db)[:1])))

    memo.keep("readings")
    inputs = stamp(path), day_of(now), database_doors
    try:
        return memo.section("stored", inputs, now, load, lambda read: _expiry(read.value))
    except BadInput as error:
        return Result(NOTHING, (error.within(path),))


def _expiry(found: Stored) -> datetime:
    return NEVER if found.next_reading is None else moment_at(found.next_reading)


def _caught_up(db: Connection, old: readings.Thinned | None) -> tuple[readings.Thinned, int]:
    old = old or readings.Thinned()
    new = readings.caught_up(db, old)
    added = new.last.number - (old.last.number if old.epoch == new.epoch else 0)
    return new, abs(added)


def _load(
    db: Connection,
    thinned: dict[int, list[Reading]],
    workspace: Workspace,
    database_doors: list[str],
) -> Stored:
    now = workspace.now()
    moment = seconds(now)
    ahead = [kept for kept in thinned.values() if kept[-1].at > moment]
    later = [reading.at for kept in ahead for reading in kept if reading.at > moment]
    parts: dict[str, Callable[[], object]] = {
        "drives": lambda: _drives(db, thinned),
        "readings": lambda: readings.as_of(db, moment) if later else thinned,
        "ratings": lambda: drive_records.ratings(db),
        "writers": lambda: writers.recent(db, day_of(now)),
        "agreements": lambda: {door: _agreements(db, door) for door in database_doors},
        "answers": lambda: weights.load(db, until=workspace.as_of),
        # Of these two only the newest is kept, and it says nothing of an earlier time.
        "spaces": lambda: {} if later else _spaces(db),
        "mount_points": lambda: {} if later else recall(db, "mount_points") or {},
        "missing": lambda: presence.missing(db, moment),
        "deliveries": lambda: deliveries.load(db),
        "alerts": lambda: alerts.load(db),
        "notices": lambda: notices.load(db),
        "sampled_at": lambda: recall(db, "sampled_at"),
        "paused": lambda: bool(recall(db, "paused")),
        "resumed_at": lambda: recall(db, "resumed_at") or 0,
        "feeds": lambda: feeds.load(db),
        "blind_spot": lambda: writers.blind_spot(db),
        "corpora": lambda: recall(db, "corpora"),
    }
    found = {name: or_else(db, read, getattr(NOTHING, name)) for name, read in parts.items()}
    return Stored(**found, next_reading=min(later, default=None))


def _drives(db: Connection, with_readings: Collection[int]) -> list[drive_records.DriveRecord]:
    drives = drive_records.load(db)
    if not {drive.number for drive in drives}.issuperset(with_readings):
        meet(db, "some of its readings belong to no drive")
    return drives


def _agreements(db: Connection, door: str) -> "dict[str, Agreement]":
    from fenris.recs.store import journal

    return journal.agreements(db, door)


def _spaces(db: Connection) -> dict[str, Space]:
    return {id_: Space(**values) for id_, values in (recall(db, "spaces") or {}).items()}
