"""This module reads an eMMC's wear from /sys, where the kernel put it when it found the device."""

import re
from pathlib import Path

from fenris.drives.machine.platform import Disk
from fenris.drives.origin import Source
from fenris.drives.sample import Sample
from fenris.drives.smart import ext_csd
from fenris.linux.pseudo_files import read


def sample(root: Path, disk: Disk, at: int) -> Sample | None:
    """Return None for any other disk. SD cards, and eMMC before version 5.0, tell no wear."""
    device = root / "sys/block" / disk.blocks[0] / "device"
    pre_eol = next(iter(_bytes_in(device / "pre_eol_info")), None)
    reading = ext_csd.reading(at, _bytes_in(device / "life_time"), pre_eol)
    found = Sample(disk.model, disk.serial, reading, Source.KERNEL, disk.path)
    if not found.says_something:
        return None
    firmware = ext_csd.firmware(read(device / "fwrev"))
    return found._replace(firmware=firmware, advice=ext_csd.NO_TOTAL)


def _bytes_in(file: Path) -> list[int]:
    """Older kernels write no 0x before `pre_eol_info`."""
    return [int(each, 16) for each in re.findall(r"\b(?:0x)?([0-9a-f]{2})\b", read(file))]
