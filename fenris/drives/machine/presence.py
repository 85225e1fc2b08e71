"""Noticing that a drive which is built into this machine is no longer there."""

from collections.abc import Mapping

from fenris.core.state.database import Connection
from fenris.drives.machine.platform import Disk
from fenris.drives.rules.identity import identity_key
from fenris.drives.store import presence
from fenris.drives.store.drive_records import DriveRecord
from fenris.drives.store.presence import Internal


def note_presence(
    db: Connection,
    host: str,
    disks: Mapping[str, Disk],
    drives: Mapping[str, DriveRecord],
    now: int,
) -> None:
    """`disks` are all that the kernel lists, and `drives` those on record; both are by path."""
    if not disks:  # a machine has at least the drive that it runs from, so the scan failed
        return
    known = presence.load(db)
    listed = {_identity(disk) for disk in disks.values()}
    here = {
        drives[path].id: Internal(host, path, _identity(disk))
        for path, disk in disks.items()
        if path in drives and disk.is_internal
    }
    # Names shift when a drive drops out, so only a newcomer in its place is a replacement.
    replaced = {drive.path for id_, drive in here.items() if id_ not in known}
    # One that is back in an enclosure, or is filed under another name, is not watched twice.
    answering = {record.id for record in drives.values()}
    watched = {drive.identity for drive in here.values()}
    kept = {}
    for id_, drive in known.items():
        if drive.host != host:
            kept[id_] = drive
        elif id_ in answering or drive.identity in watched:
            continue
        elif drive.identity in listed:
            kept[id_] = drive._replace(missing_since=None)
        elif drive.path not in replaced:
            kept[id_] = drive._replace(missing_since=drive.missing_since or now)
    presence.save(db, kept | here)


def _identity(disk: Disk) -> str:
    return identity_key(disk.model, disk.serial) or f"{disk.model} at {disk.path}"
