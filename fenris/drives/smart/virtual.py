"""This module knows the disks of clouds and hypervisors, whose SMART values are made up."""

import re

from fenris.drives.rules.identity import letters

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


def is_virtual(model: str | None) -> bool:
    return bool(VIRTUAL_MODEL.search(letters(model)))
