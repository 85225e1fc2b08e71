"""The counters that the next sample starts from."""

from typing import TypeVar

from fenris.core.state.database import Connection, recall, remember
from fenris.writers.rules.counters import Group, Process, Snapshot

# Stored JSON holds each of these as a list, with its fields in this order. New fields go at the
# end: older releases stored shorter lists.
STORED_FIELDS: dict[type, tuple[str, ...]] = {
    Group: ("inode", "written", "stacked"),
    Process: (
        "started",
        "parent",
        "written",
        "cancelled",
        "passed",
        "calls",
        "faults",
        "child_faults",
    ),
}

T = TypeVar("T")


def last_snapshot(db: Connection, boot: str) -> Snapshot | None:
    """None before the first sample; empty after a reboot, when all counters start again."""
    stored = recall(db, "writers_snapshot")
    if stored is None:
        return None
    if stored["boot"] != boot:
        return Snapshot({}, {})
    return Snapshot(
        {path: _from_list(Group, values) for path, values in stored["groups"].items()},
        {int(pid): _from_list(Process, values) for pid, values in stored["processes"].items()},
        at=stored.get("at", 0),
        has_stacked="at" in stored,
    )


def keep_snapshot(db: Connection, boot: str, snapshot: Snapshot) -> None:
    groups = {
        path: _to_list(group._replace(stacked=dict(group.stacked)))
        for path, group in snapshot.groups.items()
    }
    processes = {pid: _to_list(process) for pid, process in snapshot.processes.items()}
    stored = {"boot": boot, "at": snapshot.at, "groups": groups, "processes": processes}
    remember(db, "writers_snapshot", stored)


def _to_list(record: Group | Process) -> list[object]:
    return [getattr(record, name) for name in STORED_FIELDS[type(record)]]


def _from_list(record: type[T], values: list[object]) -> T:
    return record(**dict(zip(STORED_FIELDS[record], values, strict=False)))
