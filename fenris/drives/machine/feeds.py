"""Noting at each sample which drives answered, and which have lost root's readings."""

from collections.abc import Mapping, Sequence

from fenris.core.state.database import Connection
from fenris.drives.origin import Source
from fenris.drives.rules.feed import DriveFeed, Moment
from fenris.drives.sample import Asleep
from fenris.drives.smart.virtual import is_virtual
from fenris.drives.store import feeds
from fenris.drives.store.drive_records import DriveRecord

AS_ROOT = (Source.SMARTCTL, Source.SERVICE)


def note_feeds(
    db: Connection,
    before: Sequence[DriveRecord],
    drives: Mapping[str, DriveRecord],
    passed_over: Mapping[str, str],
    now: Moment,
) -> None:
    """`drives` and `passed_over` are by path."""
    known = feeds.load(db)
    were_read_by_root = {record.id for record in before if record.source in AS_ROOT}
    for path, record in drives.items():
        if path in passed_over and passed_over[path] != str(Asleep()):
            continue
        fell_back = None
        # Only a reading with no total has advice: udisks gives all of an NVMe drive's figures.
        if record.source not in AS_ROOT and record.advice and not is_virtual(record.model):
            earlier = known.get(record.id, DriveFeed(now)).fell_back
            fell_back = now if record.id in were_read_by_root else earlier
        known[record.id] = DriveFeed(now, fell_back)
    feeds.save(db, known)
