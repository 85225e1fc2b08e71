"""What each cgroup has written, from cgroup v2's `io.stat`, which anyone can read."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fenris.linux.devices import Devices
from fenris.linux.mounts import Table
from fenris.linux.pseudo_files import read, read_bytes
from fenris.writers.linux.names import Names
from fenris.writers.rules.counters import NO_DRIVE, Group

WRITTEN = re.compile(rb"(\d+:\d+) rbytes=\d+ wbytes=(\d+)")


def hierarchy(root: Path, table: Table) -> Path | None:
    """Where cgroup v2 is mounted with its I/O controller."""
    for mount in table.values():
        top = root / mount.point.lstrip("/")
        if mount.type == "cgroup2" and "io" in read(top / "cgroup.controllers").split():
            return top
    return None


def counts_children(folder: str | Path) -> bool:
    return "io" in read(f"{folder}/cgroup.subtree_control").split()


class _GroupReading(NamedTuple):
    counters: list[tuple[bytes, bytes]]  # each device's number and bytes
    group: Group
    children: dict[str, "_GroupReading"]  # by path


class Cgroups:
    """A group's counters include its children's, so those of a quiet one are not read again."""

    def __init__(self, top: Path | None, devices: Devices, names: Names) -> None:
        self._top = top
        self._drives = devices.drives
        self._stacked = devices.topmost()
        self._names = names
        self._last: dict[str, _GroupReading] = {}

    def read(self) -> dict[str, Group]:
        if self._top is None:
            return {}
        self._last = self._children("", self._last)
        groups = {}
        waiting = [self._last]
        while waiting:
            for path, found in waiting.pop().items():
                groups[path] = found.group
                waiting.append(found.children)
        return groups

    def _children(self, parent: str, last: dict[str, _GroupReading]) -> dict[str, _GroupReading]:
        folder = f"{self._top}{parent}"
        if not counts_children(folder):
            return {}
        try:
            with os.scandir(folder) as entries:
                inodes = {f"{parent}/{e.name}": e.inode() for e in entries if e.is_dir()}
        except OSError:
            return last
        return {path: self._one(path, inode, last.get(path)) for path, inode in inodes.items()}

    def _one(self, path: str, inode: int, last: _GroupReading | None) -> _GroupReading:
        counters = WRITTEN.findall(read_bytes(f"{self._top}{path}/io.stat"))
        if last is None or last.group.inode != inode:
            name, is_program = self._names.of_group(path)
            last = _GroupReading([], Group(inode, {}, name, is_program), {})
        elif counters == last.counters or not counters:  # unread, it would come back as a burst
            return last
        written: Counter[str] = Counter()
        stacked: Counter[str] = Counter()
        for device, count in counters:
            number = device.decode()
            if number in self._drives:
                written[self._drives[number]] += int(count)
            elif number in self._stacked:
                for drive in self._stacked[number] or (NO_DRIVE,):
                    stacked[drive] += int(count)
        group = last.group._replace(written=written, stacked=stacked)
        return _GroupReading(counters, group, self._children(path, last.children))
