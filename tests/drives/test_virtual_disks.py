"""The volumes of clouds and hypervisors, whose SMART values describe no drive."""

import json

import pytest

from fenris.drives.section import DrivesSection
from fenris.drives.smart.excluded_models import HIDES_WEAR, is_virtual
from tests.hardware import nvme_report
from tests.support import NOW

EBS = "Amazon Elastic Block Store"
NVME_MODELS = (
    *(EBS, "Amazon EC2 NVMe Instance Storage", "Alibaba Cloud Elastic Block Storage"),
    *("nvme_card-pd", "nvme_card0", "MSFT NVMe Accelerator v1.0", "VMware Virtual NVMe Disk"),
    *("ORCL-VBOX-NVME-VER12", "bhyve-NVMe"),
)


@pytest.mark.parametrize("model", NVME_MODELS)
def test_a_volumes_report_is_refused_and_says_why(space, model):
    path = space.write("in/a.json", json.dumps(nvme_report(model=model, at=NOW)))
    assert HIDES_WEAR in space.run("import", path, status=1).output


@pytest.mark.parametrize("model", NVME_MODELS)
def test_a_live_volume_has_a_rate_but_no_wear_health_or_lifespan(machine, model):
    for written in (0, 512_000):
        machine.nvme(0, "vol1", 1000, written, model=model)
        [sample] = machine.collect().samples
    drive = machine.drives()["vol1"]
    assert (drive["rate_bytes_per_day"], sample.advice) == (24 * 512_000, HIDES_WEAR)
    assert {drive[key] for key in ("percent_used", "healthy", "lifespan_days")} == {None}
    assert all(call.endswith("--scan") for call in machine.calls())


@pytest.mark.parametrize(
    ("vendor", "model"),
    [
        ("Google", "PersistentDisk"),
        ("Msft", "Virtual Disk"),
        ("ORACLE", "BlockVolume"),
        ("HC", "Volume"),
        ("ATA", "VBOX HARDDISK"),
        ("QEMU", "QEMU HARDDISK"),
    ],
)
def test_a_volume_that_claims_to_rotate_is_no_hard_disk(machine, vendor, model):
    machine.block("sda", rotates=1, vendor=vendor, model=model)
    assert [sample.advice for sample in machine.collect().samples] == [HIDES_WEAR]


def test_a_volume_that_is_detached_is_not_a_missing_drive(machine):
    machine.nvme(0, "A", 1000)
    machine.nvme(1, "vol1", 1000, model=EBS)
    machine.collect()
    machine.unplug()
    machine.nvme(0, "A", 1000)
    machine.collect()
    assert [drive.missing_since for drive in machine.space.report()[DrivesSection].ssds] == [
        None,
        None,
    ]


@pytest.mark.parametrize("model", ["Amazon Basics SSD", "XENTA 256GB", "LOGICAL VOLUME", None])
def test_a_model_that_only_resembles_a_volumes_is_not_one(model):
    assert not is_virtual(model)
