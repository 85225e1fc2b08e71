"""Which drives lie beneath a block device: through partitions, LVM, LUKS and md."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fenris.drives.machine.platform import Disk
from fenris.linux.pseudo_files import names_in, read
from fenris.writers.rules.counters import UNKNOWN, Place


class BlockDevice(NamedTuple):
    number: str  # major:minor
    folder: Path
    beneath: tuple[str, ...]  # by name: a partition's disk, or a stacked device's slaves
    is_partition: bool


def combined(places: list[Place | None], is_mirror: bool) -> Place | None:
    """The place of something that is spread over these. None is no drive at all, such as zram."""
    if len(set(places)) <= 1:
        return next(iter(places), None)
    if is_mirror and UNKNOWN not in places:
        return tuple(sorted({drive for place in places for drive in place or ()}))
    return UNKNOWN


class Devices:
    def __init__(self, root: Path, disks: Mapping[str, Disk]) -> None:
        self._root = root
        self.drives = {number: path for path, disk in disks.items() for number in disk.numbers}
        self._devices: dict[str, BlockDevice] = {}  # by name
        for name in names_in(root / "sys/block"):
            folder = root / "sys/block" / name
            slaves = tuple(names_in(folder / "slaves"))
            self._devices[name] = BlockDevice(read(folder / "dev"), folder, slaves, False)
            for part in names_in(folder):
                if part.startswith(name):
                    number = read(folder / part / "dev")
                    self._devices[part] = BlockDevice(number, folder / part, (name,), True)
        self._names = {device.number: name for name, device in self._devices.items()}

    def name(self, number: str) -> str | None:
        return self._names.get(number)

    def name_at(self, path: str) -> str:
        """The kernel's name for a path such as /dev/mapper/home."""
        return os.path.basename(os.path.realpath(self._root / path.lstrip("/")))

    def place(self, name: str) -> Place | None:
        device = self._devices.get(name)
        if device is None:
            return UNKNOWN
        if device.number in self.drives:
            return (self.drives[device.number],)
        is_mirror = len(device.beneath) > 1 and read(device.folder / "md/level") == "raid1"
        return combined([self.place(lower) for lower in device.beneath], is_mirror)

    def drives_beneath(self, name: str) -> set[str]:
        """Every drive that holds any part of it."""
        device = self._devices.get(name)
        if device is None:
            return set()
        if device.number in self.drives:
            return {self.drives[device.number]}
        return {drive for lower in device.beneath for drive in self.drives_beneath(lower)}

    def backing_file(self, name: str) -> str:
        """The file that holds a loop device, or whatever is stacked on one. Else empty."""
        device = self._devices.get(name)
        if device is None or len(device.beneath) > 1:
            return ""
        if device.beneath:
            return self.backing_file(*device.beneath)
        return read(device.folder / "loop/backing_file") if name.startswith("loop") else ""

    def topmost(self) -> dict[str, Place]:
        """By number, the stacked devices that no other lies on. Lower ones repeat their bytes."""
        stacked = {n: d for n, d in self._devices.items() if d.beneath and not d.is_partition}
        covered = {lower for device in stacked.values() for lower in device.beneath}
        for name, device in self._devices.items():
            if device.is_partition and name in covered:
                covered.update(device.beneath)
        places = {d.number: self.place(n) for n, d in stacked.items() if n not in covered}
        return {number: place for number, place in places.items() if place is not None}
