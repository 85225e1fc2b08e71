"""The health figures that /sys gives to anyone: an SSD's temperature, and an eMMC's wear."""

import re
from dataclasses import dataclass
from pathlib import Path

from fenris.drives.origin import Source
from fenris.drives.sample import Sample
from fenris.drives.smart import ext_csd, temperatures
from fenris.drives.smart.excluded_models import is_unsafe
from fenris.linux.disks import Disk
from fenris.linux.pseudo_files import read

KEPT_SECONDS = 60  # each read is a command to the drive, and takes it out of its power saving
# The sensor's folder for NVMe, SATA (drivetemp), NVMe on older kernels, and multipath NVMe.
FOLDERS = ("hwmon[0-9]*", "hwmon/hwmon*", "device/hwmon/hwmon*", "nvme[0-9]*/hwmon[0-9]*")


@dataclass(frozen=True)
class Heat:
    """A sensor's temperature and limit in °C, and when it was read."""

    at: int
    temperature: int | None = None
    limit: int | None = None


class Sensors:
    """The drives' temperature sensors, each of which is read at most once a minute."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._last: dict[tuple[str, str | None], Heat] = {}

    def heat(self, disk: Disk, at: int) -> Heat:
        """Return an SSD's temperature. Asking a disk that may spin would keep it awake."""
        if disk.rotates or is_unsafe(disk.model):
            return Heat(at)
        key = disk.path, disk.serial
        last = self._last.get(key)
        if last is None or not 0 <= at - last.at < KEPT_SECONDS:
            self._last[key] = self._read(disk, at)
        return self._last[key]

    def _read(self, disk: Disk, at: int) -> Heat:
        device = self._root / "sys/block" / disk.blocks[0] / "device"
        folder = next((found for pattern in FOLDERS for found in device.glob(pattern)), None)
        if folder is None:
            return Heat(at)
        temperature = temperatures.current(_degrees(folder / "temp1_input"))
        return Heat(at, temperature, temperatures.limit(_degrees(folder / "temp1_max")))


def _degrees(file: Path) -> int | None:
    thousandths = read(file)
    return round(int(thousandths) / 1000) if thousandths.isdecimal() else None


def emmc_sample(root: Path, disk: Disk, at: int) -> Sample | None:
    """Return an eMMC's wear, or None for other disks, SD cards and eMMC before version 5.0."""
    device = root / "sys/block" / disk.blocks[0] / "device"
    pre_eol = next(iter(_bytes_in(device / "pre_eol_info")), None)
    reading = ext_csd.reading(at, _bytes_in(device / "life_time"), pre_eol)
    found = Sample(disk.model, disk.serial, reading, Source.KERNEL, disk.path)
    if not found.says_something:
        return None
    firmware = ext_csd.firmware(read(device / "fwrev"))
    return found._replace(firmware=firmware, advice=ext_csd.NO_TOTAL)


def _bytes_in(file: Path) -> list[int]:
    """Return the file's hexadecimal bytes, which older kernels write without 0x."""
    return [int(each, 16) for each in re.findall(r"\b(?:0x)?([0-9a-f]{2})\b", read(file))]
