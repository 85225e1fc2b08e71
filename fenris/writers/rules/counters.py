"""The kernel's counters at one moment, and how far they have moved between two moments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

ROOT = "/"
INIT = 1
NO_DRIVE = ""  # in place of a drive, for bytes whose drive is not known
PAGE = 4096
LARGEST_FOLIO = 2 * 1024 * 1024

# The drives that each take all that is written somewhere: one, or those of a mirror.
Place = tuple[str, ...]
UNKNOWN: Place = ()


class Group(NamedTuple):
    """A cgroup. Its counters include all its descendants', living and gone."""

    inode: int  # tells a restarted service from its predecessor
    written: Mapping[str, int]  # by drive
    name: str = ""
    is_program: bool = False  # and not a session, which holds whatever its user starts
    stacked: Mapping[str, int] = MappingProxyType({})  # to LVM, LUKS or md, by the drive beneath


class Process(NamedTuple):
    """Its counters name no drive, and take in those of each child that it reaps."""

    started: int
    parent: int
    written: int
    cancelled: int  # written, then deleted before it reached the drive
    name: str = ""
    group: str = ROOT
    passed: int = 0  # bytes handed to write(2) and its kin, whatever they went to
    calls: int = 0
    faults: int = 0
    child_faults: int = 0
    mapping: int = 0  # the size of its largest shared, writable mapping of a file
    is_asynchronous: bool = False  # it has io_uring or AIO, whose writes are no calls
    places: frozenset[Place] = frozenset()  # of the changed files in its hands


class Run(NamedTuple):
    """A service that has ended, with the bytes of its whole life."""

    group: str
    name: str
    written: int


class Snapshot(NamedTuple):
    groups: dict[str, Group]  # by path; the root holds the drives' own totals
    processes: dict[int, Process]
    at: float = 0  # by the wall clock, as the times of files and of the journal are
    places: frozenset[Place] = frozenset()  # of the writable file systems
    runs: tuple[Run, ...] = ()  # those that ended since the snapshot before
    has_stacked: bool = True  # older releases read no stacked device and no hidden one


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
        """The kernel counts a whole large folio when one page of it is dirtied, so its count is
        believed only as far as the process's calls and page faults can explain it."""
        counted = self.written - self.cancelled
        if process.is_asynchronous or not self.calls:
            return counted
        mapped = self.faults * min(process.mapping, LARGEST_FOLIO)
        return min(counted, self.passed + PAGE * (self.calls + self.child_faults) + mapped)


def process_growth(
    before: Mapping[int, Process], after: Mapping[int, Process]
) -> dict[int, ProcessGrowth]:
    """Of the processes that have written or cancelled something."""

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
        for heir in ancestors(gone, before):
            if heir in grown and lives(heir) and grown[heir].written >= gone.written:
                grown[heir] = grown[heir].less(counted)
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
    """Each group's growth by drive, less its children's. A child that has gone stays with its
    parent. The root is left out."""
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
    """Some kernels count a group's bytes on both layers, and some only on the upper one."""
    larger = physical | stacked
    larger[NO_DRIVE] -= (physical - stacked).total()
    return +larger


def _since(earlier: Mapping[str, int], now: Mapping[str, int]) -> dict[str, int]:
    return {drive: max(0, count - earlier.get(drive, 0)) for drive, count in now.items()}


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def nearest(path: str, groups: Mapping[str, Group]) -> str:
    """The group whose counters take in what is written in `path`."""
    while path and path not in groups:
        path = parent_of(path)
    return path or ROOT


def worth_keeping(snapshot: Snapshot) -> Snapshot:
    """The part that the next attribution needs. It is written to disk with every sample."""
    writing = {pid: p for pid, p in snapshot.processes.items() if p.written or p.cancelled}
    kin = {pid for p in writing.values() for pid in ancestors(p, snapshot.processes)}
    groups = {
        path: group
        for path, group in snapshot.groups.items()
        if any(group.written.values()) or any(group.stacked.values())
    }
    return Snapshot(groups, {pid: snapshot.processes[pid] for pid in (*writing, *kin)}, snapshot.at)
