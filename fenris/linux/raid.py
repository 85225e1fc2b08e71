"""Hardware RAID: the volumes that the kernel sees, and the drives that only smartctl can reach."""

import re
from pathlib import Path

from fenris.drives.smart.smartctl import SmartDevice
from fenris.linux.pseudo_files import read

# megaraid_sas gives drives its first two channels, by their numbers, and volumes the rest.
DRIVE_CHANNELS, DRIVES_A_CHANNEL = 2, 128
VOLUME_MODELS = re.compile(r"\bPERC\b|RAID|LOGICAL VOLUME|DELLBOSS", re.IGNORECASE)


def is_volume(root: Path, block: Path, model: str) -> bool:
    address = re.fullmatch(r"(?P<host>\d+):(?P<channel>\d+):\d+:\d+", _scsi_address(block))
    if address and _driver(root, address["host"]) == "megaraid_sas":
        return int(address["channel"]) >= DRIVE_CHANNELS
    return VOLUME_MODELS.search(model) is not None


def is_passed_through(root: Path, device: SmartDevice) -> bool:
    """Whether the kernel has its own name for this drive (JBOD), under which it can sleep."""
    listed = re.fullmatch(r"/dev/bus/(?P<host>\d+) \[megaraid,(?P<number>\d+)\]", device.name)
    if listed is None:
        return False
    channel, target = divmod(int(listed["number"]), DRIVES_A_CHANNEL)
    return (root / f"sys/class/scsi_disk/{listed['host']}:{channel}:{target}:0").exists()


def _scsi_address(block: Path) -> str:
    return (block / "device").resolve().name


def _driver(root: Path, host: str) -> str:
    return read(root / f"sys/class/scsi_host/host{host}/proc_name")
