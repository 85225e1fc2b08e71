"""Snapshots of who writes. The record takes one with each reading, and the monitor each tick."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from fenris.linux.devices import Devices
from fenris.linux.disks import Kernel
from fenris.linux.mounts import Mounts
from fenris.linux.pseudo_files import names_in, read
from fenris.writers.linux.backoff import Backoff
from fenris.writers.linux.cgroups import Cgroups, hierarchy
from fenris.writers.linux.journal import SYSTEM_SLICE, Journal
from fenris.writers.linux.names import Names
from fenris.writers.linux.open_files import Maps, OpenFile, OpenFiles, View
from fenris.writers.linux.processes import Processes, written_by
from fenris.writers.linux.swap import swap_places, swapping
from fenris.writers.rules.counters import (
    ROOT,
    Group,
    Place,
    Process,
    ProcessGrowth,
    Snapshot,
    group_growth,
    process_growth,
)

# Beside the busiest, a few whose files have never been looked at, so that each gets its drive.
NEWCOMERS = 3
CLOCK_SLACK = 0.05  # files are dated by a coarser clock
WORTH_THE_JOURNAL = 512 * 1024  # systemd logs no run that wrote much less
OWN_SHARE = 0.5


class Hands(NamedTuple):
    """What one process holds for writing."""

    view: View
    files: list[OpenFile]
    changed: list[OpenFile]  # the newest first


class _Learnt:
    """What the files of a process have shown. It holds until they show something else."""

    def __init__(self, started: int) -> None:
        self.started = started
        self.places: frozenset[Place] = frozenset()
        self.maps = Maps({}, is_asynchronous=False)
        self.rereading = Backoff()


class Activity:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._proc = str(kernel.root / "proc")
        self._names = Names(kernel.root)
        self._processes = Processes(kernel.root, self._names)
        self._journal = Journal(self._names)
        self._learnt: dict[int, _Learnt] = {}
        self._layout: tuple[list[str], str] | None = None
        self._read_layout()
        self.open_files = OpenFiles(self._proc, self._mounts)
        self.hands: dict[int, Hands] = {}  # of those looked at for the last snapshot, busiest first

    def close(self) -> None:
        self._processes.close()

    def snapshot(self, before: Snapshot, busiest: int) -> Snapshot:
        """The files of that many writers are looked at."""
        self._read_layout()
        at = time.time()
        totals = Group(0, self._kernel.written(self.disks))
        groups = self._cgroups.read() | {ROOT: totals}
        processes = self._processes.read()
        processes |= self._with_files(before, processes, busiest)
        processes |= swapping(self._kernel.root, self._swap)
        after = Snapshot(groups, processes, at, self._places)
        if before.has_stacked and _services_have_ended(before, after):
            return after._replace(runs=self._journal.runs(before.at, at))
        return after

    def _read_layout(self) -> None:
        """Drives and mounts are read again only when one has come or gone."""
        root = self._kernel.root
        layout = names_in(root / "sys/block"), read(root / "proc/self/mountinfo")
        if self._layout is not None and (layout == self._layout or not all(layout)):
            return
        self._layout = layout
        self.disks = self._kernel.disks()
        devices = Devices(root, self.disks)
        self._mounts = Mounts(root, devices)
        self._places = self._mounts.writable_places()
        self._swap = swap_places(root, self._mounts)
        self._cgroups = Cgroups(hierarchy(root, self._mounts.own), devices, self._names)

    def _with_files(
        self, before: Snapshot, processes: dict[int, Process], busiest: int
    ) -> dict[int, Process]:
        """The processes that have written, with what their files show."""
        self._learnt = {
            pid: learnt
            for pid, learnt in self._learnt.items()
            if pid in processes and processes[pid].started == learnt.started
        }
        grown = process_growth(before.processes, processes)
        ranked = sorted(grown, key=lambda pid: -grown[pid].written)
        newcomers = [pid for pid in ranked[busiest:] if pid not in self._learnt]
        self.open_files = OpenFiles(self._proc, self._mounts)
        self.hands = {
            pid: self._look_at(pid, processes[pid], grown[pid], before.at - CLOCK_SLACK)
            for pid in ranked[:busiest] + newcomers[:NEWCOMERS]
        }
        return {
            pid: _with(processes[pid], self._learnt[pid]) for pid in grown if pid in self._learnt
        }

    def _look_at(self, pid: int, process: Process, growth: ProcessGrowth, since: float) -> Hands:
        learnt = self._learnt.setdefault(pid, _Learnt(process.started))
        view = self.open_files.view(pid)
        files = list(self.open_files.opened(view))
        is_unexplained = growth.written - growth.cancelled > growth.bytes(process)
        if (is_unexplained or not growth.calls) and learnt.rereading.is_due():
            learnt.maps = self.open_files.maps(view)
        files += self.open_files.mapped(view, learnt.maps)
        changed = _changed(files, since)
        if growth.child_faults and not _writes_itself(view.folder, process):
            learnt.places = frozenset()  # its files don't say where its commands wrote
        elif changed:
            learnt.places = frozenset(file.place for file in changed)
        return Hands(view, files, [file for file in changed if not file.is_remote])


def _with(process: Process, learnt: _Learnt) -> Process:
    return process._replace(
        places=learnt.places,
        mapping=max(learnt.maps.sizes.values(), default=0),
        is_asynchronous=learnt.maps.is_asynchronous,
    )


def _changed(files: Iterable[OpenFile], since: float) -> list[OpenFile]:
    changed = [file for file in files if file.changed_at is None or file.changed_at >= since]
    return sorted(changed, key=lambda file: -(file.changed_at or 0))


def _writes_itself(folder: str, process: Process) -> bool:
    """The counters of threads leave out the children that were reaped."""
    own = 0
    for thread in names_in(f"{folder}/task"):
        own += written_by(f"{folder}/task/{thread}") or 0
        if own >= OWN_SHARE * process.written:
            return True
    return False


def _services_have_ended(before: Snapshot, after: Snapshot) -> bool:
    """A slice has no processes: what it wrote beyond its children is from groups that have gone."""
    return any(
        path.startswith(SYSTEM_SLICE) and path.endswith(".slice") and n.total() > WORTH_THE_JOURNAL
        for path, n in group_growth(before, after).items()
    )
