"""What one look at the machine shows: the bytes written since the look before, and by whom."""

from typing import NamedTuple

DELETED = " (deleted)"  # ends a deleted file's path in /proc


class File(NamedTuple):
    """Only a name: nothing tells how many of a program's bytes went to which file."""

    path: str  # a folder's ends in a slash
    likely: bool = False  # it changed where the program works, but was not seen in its hands
    deleted: bool = False


class DriveWrites(NamedTuple):
    name: str
    bytes: int
    since_boot: int


class ProgramWrites(NamedTuple):
    """One program's, on one drive."""

    name: str
    drive: str | None  # its device; None where that can't be known
    bytes: int  # below zero where it deleted more than it wrote, before that reached the drive
    since_boot: int = 0
    estimated: bool = True  # from its processes' counters, and not from its cgroup's
    files: tuple[File, ...] = ()  # those that changed in this tick, the surest first
    pids: tuple[int, ...] = ()  # the busiest first
    calls: int = 0  # of write(2) and its kin
    age: float | None = None  # seconds since its busiest process began
    folder: str | None = None  # where that process works


class Tick(NamedTuple):
    """The first has no seconds and no bytes, and lists whoever has written since boot.
    Later ones list only the programs whose counters moved."""

    seconds: float
    uptime: float  # seconds since boot
    drives: dict[str, DriveWrites]  # by device
    programs: tuple[ProgramWrites, ...]


class Relative(NamedTuple):
    """A line of a process tree."""

    pid: int
    name: str
    depth: int
    written: int | None  # None for another user's process
