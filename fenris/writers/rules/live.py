"""Who wrote the bytes, for a tick. A drive lags its programs, so nothing is cut to its total."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fenris.writers.rules.claims import (
    granted,
    group_totals,
    only_place,
    possible_places,
    run_claims,
)
from fenris.writers.rules.counters import (
    INIT,
    NO_DRIVE,
    ROOT,
    Snapshot,
    group_growth,
    nearest,
    parent_of,
    process_growth,
)
from fenris.writers.rules.tick import ProgramWrites

TOTALS_KEPT = 1000


class _Part(NamedTuple):
    """What one process or one group adds to a program."""

    name: str
    drive: str
    bytes: int
    pid: int | None = None
    calls: int = 0


def programs(before: Snapshot, after: Snapshot) -> list[ProgramWrites]:
    """The busiest first. Processes are counted where they can be seen, and groups elsewhere."""
    parts = list(_of_groups(before, after))
    ended = {run.name for run in after.runs}
    reaped = sum(part.bytes for part in parts if part.name in ended)
    parts += _of_processes(before, after, reaped)
    by_program = defaultdict(list)
    for part in sorted(parts, key=lambda part: -part.bytes):
        by_program[part.name, part.drive].append(part)
    found = [
        ProgramWrites(
            name=name,
            drive=drive or None,
            bytes=sum(part.bytes for part in own),
            estimated=name in ended or any(part.pid is not None for part in own),
            pids=tuple(part.pid for part in own if part.pid is not None and part.pid > 0),
            calls=sum(part.calls for part in own),
        )
        for (name, drive), own in by_program.items()
    ]
    return sorted(found, key=lambda program: -program.bytes)


def _of_processes(before: Snapshot, after: Snapshot, reaped: int) -> Iterator[_Part]:
    """`reaped` bytes are named already, as those of ended services, and show again in init."""
    in_use = [drive for drive, written in after.groups[ROOT].written.items() if written]
    anywhere = possible_places(after, in_use)
    for pid, growth in process_growth(before.processes, after.processes).items():
        process = after.processes[pid]
        written = growth.bytes(process)
        if pid == INIT:
            written = max(0, written - reaped)
        if written:
            for drive in only_place(process.places or anywhere) or (NO_DRIVE,):
                yield _Part(process.name, drive, written, pid, growth.calls)


def _of_groups(before: Snapshot, after: Snapshot) -> Iterator[_Part]:
    own = group_growth(before, after)
    if not own:
        return
    seen = _seen_groups(after) | _seen_groups(before)
    claims = run_claims(before, after, own, _counted(before)) if after.runs else {}
    for path, room in own.items():
        given = granted(claims.get(path, ()), room)
        for drive, names in given.items():
            for name, written in names.items():
                yield _Part(name, drive, written)
        if path in seen:
            continue
        rest = {drive: n - given.get(drive, Counter()).total() for drive, n in room.items()}
        # A writer on no known drive has had its bytes out of these, and none can say which.
        if not given[NO_DRIVE]:
            for drive, written in (+Counter(rest)).items():
                yield _Part(after.groups[path].name, drive, written)


def _seen_groups(snapshot: Snapshot) -> set[str]:
    """Those with a visible process, and those above them, which inherit what it leaves behind."""
    seen = set()
    for group in {process.group for process in snapshot.processes.values()}:
        path = nearest(group, snapshot.groups)
        while path and path not in seen:
            seen.add(path)
            path = parent_of(path)
    return seen


def _counted(snapshot: Snapshot) -> Counter[str]:
    """What ticks have given each group so far, by its own counters or by its processes'."""
    by_processes: Counter[str] = Counter()
    for process in snapshot.processes.values():
        by_processes[process.group] += process.written - process.cancelled
    return group_totals(snapshot) | by_processes


class SinceBoot:
    """Adds up each program's ticks. The first holds all that it wrote before."""

    def __init__(self) -> None:
        self._totals: Counter[tuple[str, str | None]] = Counter()  # by name and drive

    def add(self, writes: ProgramWrites) -> int:
        key = writes.name, writes.drive
        if key not in self._totals:
            # What it wrote before its files showed its drive went to that drive too.
            self._totals[key] = self._totals.pop((writes.name, None), 0)
        total = self._totals[key] = max(0, self._totals[key] + writes.bytes)
        if len(self._totals) > 2 * TOTALS_KEPT:
            self._totals = Counter(dict(self._totals.most_common(TOTALS_KEPT)))
        return total
