"""The drives as Linux shows them to anyone: identity, and bytes written since boot."""

import re
import time
from collections.abc import Mapping
from pathlib import Path

from fenris.drives.machine.platform import Bus, Disk
from fenris.drives.rules.first_look import Uptime
from fenris.drives.rules.readings import Reading
from fenris.drives.smart.virtual import is_virtual
from fenris.linux import raid
from fenris.linux.pseudo_files import names_in, read_bytes

SECTOR = 512  # in /sys/block, whatever the drive's own sector size
SECTORS_WRITTEN = 6  # its place in a block device's `stat`
BOOT_ID_LENGTH = 13
NOT_DRIVES = re.compile(r"(?:loop|zram|ram|dm-|md|sr|fd|nbd|rbd)\d|.*(?:boot\d|rpmb)$")
VIRTUAL_BLOCKS = ("vd", "xvd")  # virtio's and Xen's
REMOTE = re.compile(r"/(?:session\d+|rport-[\d:-]+|nvme-fabrics)/")  # iSCSI, Fibre Channel, NVMe-oF
# Where the ATA Information page holds the IDENTIFY data's serial and model.
VPD_SERIAL, VPD_MODEL = slice(80, 100), slice(114, 154)
VPD_HEADER = 4


class Kernel:
    def __init__(self, root: Path = Path("/")) -> None:
        self.root = root

    def boot_id(self) -> str:
        return _text(self.root / "proc/sys/kernel/random/boot_id")[:BOOT_ID_LENGTH]

    def with_counter(self, reading: Reading, disk: Disk) -> Reading:
        awake = int(time.monotonic())  # stands still in a suspend
        return reading._replace(boot=self.boot_id(), boot_bytes=disk.written, awake_seconds=awake)

    def uptime(self) -> Uptime | None:
        seconds, _, _ = _text(self.root / "proc/uptime").partition(".")
        if not seconds.isdecimal():
            return None
        suspended = round(time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic())
        return Uptime(since_boot=int(seconds), awake=max(0, int(seconds) - suspended))

    def disks(self) -> dict[str, Disk]:
        found: dict[str, Disk] = {}
        blocks = self.root / "sys/block"
        for name in sorted(names_in(blocks)):
            if (disk := self._disk(blocks / name)) is None:
                continue
            if first := found.get(disk.path):  # another namespace of one controller
                disk = first._replace(
                    numbers=first.numbers + disk.numbers,
                    capacity=first.capacity + disk.capacity,
                    written=first.written + disk.written,
                    blocks=first.blocks + disk.blocks,
                )
            found[disk.path] = disk
        return found

    def _disk(self, block: Path) -> Disk | None:
        stat, size = _text(block / "stat").split(), _text(block / "size")
        number = _text(block / "dev")
        if NOT_DRIVES.match(block.name) or _text(block / "hidden") == "1" or size in ("", "0"):
            return None
        if len(stat) <= SECTORS_WRITTEN or not (block / "device").exists():
            return None
        model, serial = self._identity(block, number)
        return Disk(
            path=f"/dev/{_controller(block)}",
            numbers=(number,),
            model=model or None,
            serial=serial or None,
            capacity=int(size) * SECTOR,
            written=self._written(block.name),
            bus=_bus(self.root, block, model),
            rotates=_text(block / "queue/rotational") == "1",
            blocks=(block.name,),
            is_removable=_is_removable(block),
            is_suspended=_text(block / "device/power/runtime_status") == "suspended",
            arrived=_arrival(self.root / f"run/udev/data/b{number}"),
        )

    def written(self, disks: Mapping[str, Disk]) -> dict[str, int]:
        """Bytes since boot, as they are now, of those of the drives that still answer."""
        counts = {path: sum(map(self._written, disk.blocks)) for path, disk in disks.items()}
        return {path: count for path, count in counts.items() if count >= disks[path].written}

    def _written(self, name: str) -> int:
        """With multipath NVMe, older kernels count only on the hidden paths, like nvme0c0n1."""
        blocks = f"{self.root}/sys/block"
        own = _sectors_written(f"{blocks}/{name}")
        namespace = re.fullmatch(r"(nvme\d+)(n\d+)", name)
        if own or namespace is None:
            return own * SECTOR
        hidden = re.compile(rf"{namespace[1]}c\d+{namespace[2]}")
        paths = filter(hidden.fullmatch, names_in(blocks))
        return sum(_sectors_written(f"{blocks}/{path}") for path in paths) * SECTOR

    def _identity(self, block: Path, number: str) -> tuple[str, str]:
        """The same model and serial as smartctl's. sysfs cuts a SATA model to 16 characters."""
        device = block / "device"
        model, serial = _text(device / "model") or _text(device / "name"), _text(device / "serial")
        if not block.name.startswith("sd"):
            return model or "Virtual disk", serial or _text(block / "serial")
        udev = _udev(self.root / f"run/udev/data/b{number}")
        page_80 = _ascii(read_bytes(device / "vpd_pg80")[VPD_HEADER:])
        if _text(device / "vendor") == "ATA" or udev.get("ID_BUS") == "ata":
            page_89 = read_bytes(device / "vpd_pg89")
            return (
                udev.get("ID_MODEL_ENC") or _ata_string(page_89[VPD_MODEL]) or model,
                udev.get("ID_SERIAL_SHORT") or _ata_string(page_89[VPD_SERIAL]) or page_80,
            )
        # For SAS, ID_SERIAL_SHORT is the WWN.
        serial = udev.get("ID_SCSI_SERIAL") or page_80 or udev.get("ID_SERIAL_SHORT", "")
        return f"{_text(device / 'vendor')} {model}".strip(), serial


def _sectors_written(block: str) -> int:
    stat = read_bytes(f"{block}/stat").split()
    return int(stat[SECTORS_WRITTEN]) if len(stat) > SECTORS_WRITTEN else 0


def _controller(block: Path) -> str:
    if not block.name.startswith("nvme"):
        return block.name
    # With multipath, `device` is the subsystem, and the controllers are inside it.
    device = (block / "device").resolve()
    names = (device.name, *sorted(names_in(device)))
    return next((n for n in names if re.fullmatch(r"nvme\d+", n)), block.name.rpartition("n")[0])


def _bus(root: Path, block: Path, model: str) -> Bus:
    if block.name.startswith(VIRTUAL_BLOCKS) or is_virtual(model):
        return Bus.VIRTUAL
    if block.name.startswith("nvme"):
        return Bus.NVME
    if re.search(r"/usb\d", str(block.resolve())):
        return Bus.USB
    return Bus.RAID if raid.is_volume(root, block, model) else Bus.OTHER


def _is_removable(block: Path) -> bool:
    place = block.resolve()
    if _text(block / "removable") == "1" or _text(block / "device/type") == "SD":
        return True
    if REMOTE.search(str(place)) or _text(block / "device/transport") not in ("", "pcie"):
        return True
    # Behind Thunderbolt, a PCI device on the way says so.
    return any(_text(parent / "removable") == "removable" for parent in place.parents)


def _udev(path: Path) -> dict[str, str]:
    properties = re.findall(rb"^E:(\w+)=(.*)$", read_bytes(path), re.MULTILINE)
    return {key.decode(): _ascii(_unescaped(value)) for key, value in properties}


def _arrival(udev_data: Path) -> int:
    microseconds = re.search(rb"^I:(\d+)$", read_bytes(udev_data), re.MULTILINE)
    return int(microseconds[1]) // 1_000_000 if microseconds else 0


def _unescaped(value: bytes) -> bytes:
    return re.sub(rb"\\x([0-9a-f]{2})", lambda found: bytes([int(found[1], 16)]), value)


def _ata_string(words: bytes) -> str:
    """ATA swaps the two bytes of each word."""
    return _ascii(b"".join(words[at : at + 2][::-1] for at in range(0, len(words) - 1, 2)))


def _ascii(data: bytes) -> str:
    return " ".join(data.replace(b"\0", b" ").decode("ascii", "ignore").split())


def _text(path: Path) -> str:
    return _ascii(read_bytes(path))
