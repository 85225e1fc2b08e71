"""Swapping, as if it were a process."""

import os
import re
from pathlib import Path

from fenris.linux.mounts import Mounts, unescaped
from fenris.linux.pseudo_files import read
from fenris.writers.rules.counters import Place, Process

SWAP_PID = -1
AREA = re.compile(r"^(?P<path>/\S+)\s+(?P<type>\w+)", re.MULTILINE)


def swap_places(root: Path, mounts: Mounts) -> frozenset[Place]:
    """None with zram, where the count of swapped pages says nothing about drives."""
    places = set()
    for area in AREA.finditer(read(root / "proc/swaps")):
        path = unescaped(area["path"])
        if area["type"] == "file":
            place = mounts.place_of_path(path)
        else:
            place = mounts.place_of_device(mounts.devices.name_at(path))
        if place is None:
            return frozenset()
        places.add(place)
    return frozenset(places)


def swapping(root: Path, places: frozenset[Place]) -> dict[int, Process]:
    pages = re.search(r"^pswpout (\d+)", read(root / "proc/vmstat"), re.M) if places else None
    if pages is None:
        return {}
    written = int(pages[1]) * os.sysconf("SC_PAGE_SIZE")
    return {SWAP_PID: Process(0, 0, written, 0, "swap", places=places)}
