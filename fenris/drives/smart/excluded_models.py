"""The models that are not read: those that a query can harm, and virtual disks."""

import re

from fenris.drives.rules.identity import letters
from fenris.drives.sample import NoReading

# Seagate sold the same drive as "ST2000DL004 HD204UI", which the kernel cuts to 16 characters.
UNSAFE_MODELS = re.compile(r"HD155UI|HD204UI|ST2000DL004")

HIDES_WEAR = "a virtual disk hides its wear; run Fenris on its host"
# Each is a pattern over the `letters` of a vendor's and a model's name. Two are left out because
# they pass on a real count of writes: Azure's "NVMe Direct Disk", and QEMU's NVMe controller.
VIRTUAL_MODELS = {
    "Alibaba, Amazon": r"elasticblockstor|amazonec2nvme",
    "Azure, Hyper-V, Parallels, VMware": r"virtual|^msft|vmware",
    "bhyve": r"bhyve",
    "DigitalOcean, Hetzner, Linode": r"^(?:do|hc|linode)volume$",
    "Google": r"^google|^nvmecard(?:pd|\d*)$|persistentdisk|ephemeraldisk",
    "Nutanix": r"nutanixvdisk",
    "Oracle": r"blockvolume",
    "QEMU": r"^qemu(?!nvme)|virtio",
    "Scaleway": r"^scw(?:bssd|sbs)",
    "Storage targets": r"^lioorg|iscsidisk|^spdkbdev",
    "VirtualBox": r"^(?:ata|orcl)?vbox",
    "Xen": r"^xensrc",
}
VIRTUAL_MODEL = re.compile("|".join(VIRTUAL_MODELS.values()))


class Unsafe(NoReading):
    """The drive is not read, because asking it who it is can lose data.

    smartmontools' drivedb.h warns of this for Samsung's SpinPoint F4 EG. Its fixed firmware has the
    same version as the faulty one, so no such drive is asked. The root script has the same pattern.
    """

    def __init__(self) -> None:
        super().__init__(
            "it is not read, because a bug in this model's firmware can lose data when smartctl, "
            "hdparm or udisks asks it during a write; see "
            "https://www.smartmontools.org/wiki/SamsungF4EGBadBlocks"
        )


def is_unsafe(model: str | None) -> bool:
    return bool(UNSAFE_MODELS.search(model or ""))


def is_virtual(model: str | None) -> bool:
    """Return whether it is a disk of a cloud or a hypervisor, whose SMART values are made up."""
    return bool(VIRTUAL_MODEL.search(letters(model)))
