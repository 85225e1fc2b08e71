"""An SSD's temperature and its limit, which the kernel gives to anyone."""

from pathlib import Path
from typing import NamedTuple

from fenris.drives.machine.platform import Disk
from fenris.drives.smart import temperatures
from fenris.drives.smart.unsafe import is_unsafe
from fenris.linux.pseudo_files import read

KEPT_SECONDS = 60  # each read is a command to the drive, and takes it out of its power saving
# NVMe's, SATA's (drivetemp), an older kernel's NVMe, and multipath NVMe.
FOLDERS = ("hwmon[0-9]*", "hwmon/hwmon*", "device/hwmon/hwmon*", "nvme[0-9]*/hwmon[0-9]*")


class Heat(NamedTuple):
    at: int
    temperature: int | None = None
    limit: int | None = None


class Sensors:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._last: dict[tuple[str, str | None], Heat] = {}

    def heat(self, disk: Disk, at: int) -> Heat:
        """A disk that may spin is not asked: that would wake some, and keep others awake."""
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
