"""The kernel's counters at one moment, and how far they have moved between two moments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from fenris.linux.records import Place

ROOT = "/"
INIT = 1
NO_DRIVE = ""  # in place of a drive, for bytes whose drive is not known
PAGE = 4096
LARGEST_FOLIO = 2 * 1024 * 1024


class Group(NamedTuple):
    """A cgroup. Its counters include those of all its descendants, even the ones that ended."""

    inode: int  # tells a restarted service from its predecessor
    written: Mapping[str, int]  # by drive
    name: str = ""
    is_program: bool = False  # false for a session, which holds whatever its user starts
    stacked: Mapping[str, int] = MappingProxyType({})  # to LVM, LUKS or md, by the drive beneath


class Process(NamedTuple):
    """A process. Its counters name no drive, and include those of each child that it reaps."""

    started: int
    parent: int
    written: int
    cancelled: int  # written, then deleted before it reached the drive
    name: str = ""
    group: str = ROOT
    passed: int = 0  # bytes given to write(2) and similar calls, even for a pipe or a socket
    calls: int = 0
    faults: int = 0
    child_faults: int = 0
    mapping: int = 0  # the size of its largest shared, writable mapping of a file
    is_asynchronous: bool = False  # it uses io_uring or AIO, whose writes `calls` leaves out
    places: frozenset[Place] = frozenset()  # of the changed files that it holds open


class Run(NamedTuple):
    """A service that has ended, with the bytes of its whole life."""

    group: str
    name: str
    written: int


class Snapshot(NamedTuple):
    """The counters of every cgroup and process at one moment."""

    groups: dict[str, Group]  # by path; the root holds the drives' own totals
    processes: dict[int, Process]
    at: float = 0  # by the wall clock, as the times of files and of the journal are
    places: frozenset[Place] = frozenset()  # of the writable file systems
    runs: tuple[Run, ...] = ()  # those that ended since the snapshot before
    has_stacked: bool = True  # false if it was stored without stacked and hidden devices


class ProcessGrowth(NamedTuple):
    """How far one process's counters have moved."""

    written: int
    cancelled: int
    passed: int
    calls: int
    faults: int
    child_faults: int

    @classmethod
    def of(cls, process: Process) -> "ProcessGrowth":
        return cls(*(getattr(process, counter) for counter in cls._fields))

    def less(self, other: "ProcessGrowth") -> "ProcessGrowth":
        return ProcessGrowth(
            *(max(0, mine - theirs) for mine, theirs in zip(self, other, strict=True))
        )

    def bytes(self, process: Process) -> int:
        """Return the bytes that the process probably wrote.

        The kernel counts a whole large folio when one page of it is dirtied, so its count is
        believed only as far as the process's calls and page faults can explain it.
        """
        counted = self.written - self.cancelled
        if process.is_asynchronous or not self.calls:
            return counted
        mapped = self.faults * min(process.mapping, LARGEST_FOLIO)
        return min(counted, self.passed + PAGE * (self.calls + self.child_faults) + mapped)


def process_growth(
    before: Mapping[int, Process], after: Mapping[int, Process]
) -> dict[int, ProcessGrowth]:
    """Return the growth of each process that has written or cancelled something, by pid."""

    def lives(pid: int) -> bool:
        return pid in before and pid in after and after[pid].started == before[pid].started

    grown = {}
    for pid, process in after.items():
        if process is not before.get(pid) and (process.written or process.cancelled):
            whole = ProcessGrowth.of(process)
            grown[pid] = whole.less(ProcessGrowth.of(before[pid])) if lives(pid) else whole
    for pid, gone in before.items():
        if not gone.written or lives(pid):
            continue
        # What it had written is counted already, and now shows again in whoever reaped it.
        counted = ProcessGrowth.of(gone)._replace(
            faults=0, child_faults=gone.faults + gone.child_faults
        )
        for reaper in ancestors(gone, before):
            if reaper in grown and lives(reaper) and grown[reaper].written >= gone.written:
                grown[reaper] = grown[reaper].less(counted)
                break
    return {pid: growth for pid, growth in grown.items() if growth.written or growth.cancelled}


def ancestors(process: Process, processes: Mapping[int, Process]) -> Iterator[int]:
    for _ in processes:  # bounded: reused pids can close a loop
        if process.parent not in processes:
            return
        yield process.parent
        process = processes[process.parent]


def drive_growth(before: Snapshot, after: Snapshot) -> dict[str, int]:
    earlier = before.groups[ROOT].written if ROOT in before.groups else {}
    grown = _since(earlier, after.groups[ROOT].written)
    if before.has_stacked:
        return grown
    return {drive: count for drive, count in grown.items() if earlier.get(drive)}


def group_growth(before: Snapshot, after: Snapshot) -> dict[str, Counter[str]]:
    """Return each group's growth by drive, without its children's. The root is left out.

    The bytes of a child that has ended stay with its parent.
    """
    physical: dict[str, Counter[str]] = defaultdict(Counter)
    stacked: dict[str, Counter[str]] = defaultdict(Counter)
    for path, group in after.groups.items():
        earlier = before.groups.get(path)
        if path == ROOT or group is earlier:
            continue
        if earlier is None or earlier.inode != group.inode:
            earlier = Group(group.inode, {})
        parent = nearest(parent_of(path), after.groups)
        grown = _since(earlier.written, group.written)
        physical[path].update(grown)
        physical[parent].subtract(grown)
        if before.has_stacked:
            grown = _since(earlier.stacked, group.stacked)
            stacked[path].update(grown)
            stacked[parent].subtract(grown)
    own = {path: _once(+physical[path], +stacked[path]) for path in physical if path != ROOT}
    return {path: counts for path, counts in own.items() if counts}


def _once(physical: Counter[str], stacked: Counter[str]) -> Counter[str]:
    """Count each byte once: some kernels count it on both layers, and some only on the upper."""
    larger = physical | stacked
    larger[NO_DRIVE] -= (physical - stacked).total()
    return +larger


def _since(earlier: Mapping[str, int], now: Mapping[str, int]) -> dict[str, int]:
    return {drive: max(0, count - earlier.get(drive, 0)) for drive, count in now.items()}


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def nearest(path: str, groups: Mapping[str, Group]) -> str:
    """Return the closest known group, whose counters include what is written in `path`."""
    while path and path not in groups:
        path = parent_of(path)
    return path or ROOT


def worth_keeping(snapshot: Snapshot) -> Snapshot:
    """Return only what the next attribution needs, since it is stored with every sample."""
    writing = {pid: p for pid, p in snapshot.processes.items() if p.written or p.cancelled}
    parents = {pid for p in writing.values() for pid in ancestors(p, snapshot.processes)}
    groups = {
        path: group
        for path, group in snapshot.groups.items()
        if any(group.written.values()) or any(group.stacked.values())
    }
    return Snapshot(
        groups, {pid: snapshot.processes[pid] for pid in (*writing, *parents)}, snapshot.at
    )
