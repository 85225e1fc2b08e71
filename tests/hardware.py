"""Fake hardware: a /sys and /proc on disk, and a smartctl that prints prepared reports."""

import json
import shutil
from datetime import timedelta

from fenris.core.workspace import Workspace
from fenris.drives.machine import sampling
from tests.support import NOW

SMARTCTL = """#!/bin/sh
here=$(dirname "$0")
echo "$LC_ALL $*" >>"$here/calls"
for last; do :; done
[ "$last" != --scan ] || exec cat "$here/scan.json"
name=$(basename "$last")
[ ! -e "$here/$name.hang" ] || sleep 60
cat "$here/$name.json"
exit "$(cat "$here/$name.status")"
"""
DENIED = {"smartctl": {"messages": [{"string": "Smartctl open device failed: Permission denied"}]}}


def nvme_report(serial="S1", units=1000, model="Test NVMe 1TB", at=None, **log):
    health = {
        "critical_warning": 0,
        "available_spare": 100,
        "available_spare_threshold": 10,
        "percentage_used": 0,
        "data_units_written": units,
        "power_cycles": 7,
        "power_on_hours": 100,
        "media_errors": 0,
    }
    return {
        "device": {"name": "/dev/nvme0", "type": "nvme"},
        "model_name": model,
        "serial_number": serial,
        "local_time": {"time_t": at and int(at.timestamp())},
        "nvme_smart_health_information_log": health | log,
    }


def ata_report(attributes=(), statistics=(), model="Test SATA SSD", serial="A1", at=NOW, **more):
    """`attributes` are (id, name, normalised, raw), and `statistics` (page, offset, value)."""
    table = [{"id": i, "name": n, "value": v, "raw": {"value": r}} for i, n, v, r in attributes]
    pages = [{"number": p, "table": [{"offset": o, "value": v}]} for p, o, v in statistics]
    return {
        "device": {"name": "/dev/sda", "type": "sat"},
        "model_name": model,
        "serial_number": serial,
        "rotation_rate": 0,
        "local_time": {"time_t": int(at.timestamp())},
        "power_on_time": {"hours": 5000},
        "ata_smart_attributes": {"table": table},
        "ata_device_statistics": {"pages": pages},
        **more,
    }


class Machine:
    def __init__(self, root, space):
        self.root, self.space, self.now = root, space, NOW
        self.bin = root / "bin"
        self.put("bin/smartctl", SMARTCTL).chmod(0o755)
        self.boot("first")
        self.devices = {}
        self.unplug()

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else str(content).encode())
        return path

    def boot(self, name):
        self.put("proc/sys/kernel/random/boot_id", name)

    def block(self, name, written=0, number="259:0", rotates=0, **device):
        for file, content in {
            "stat": f"1 2 3 4 5 6 {written // 512} 8 9 10 11",
            "size": 2_000_000_000,
            "dev": number,
            "queue/rotational": rotates,
            **{f"device/{key}": value for key, value in ({"state": "live"} | device).items()},
        }.items():
            self.put(f"sys/block/{name}/{file}", content)

    def smart(self, name, report, status=0):
        self.devices[name] = {"name": f"/dev/{name}", "type": "nvme" if "nvme" in name else "scsi"}
        self.put("bin/scan.json", json.dumps({"devices": list(self.devices.values())}))
        self.put(f"bin/{name}.json", json.dumps(report))
        self.put(f"bin/{name}.status", status)

    def nvme(self, slot, serial, units, written=0, root=True, model="Test NVMe 1TB", **log):
        self.block(f"nvme{slot}n1", written, f"259:{slot}", model=model, serial=serial)
        self.smart(f"nvme{slot}", nvme_report(serial, units, model, **log) if root else DENIED)

    def unplug(self):
        shutil.rmtree(self.root / "sys/block", ignore_errors=True)
        self.devices = {}
        self.put("bin/scan.json", "{}")

    def calls(self):
        return (self.bin / "calls").read_text().splitlines()

    def workspace(self):
        return Workspace(self.space.root, clock=lambda: self.now, machine_root=self.root)

    def collect(self, **later):
        """Move the clock on, by an hour unless told, and take a reading."""
        self.now = self.space.now = self.now + timedelta(**later or {"hours": 1})
        return sampling.collect(self.workspace(), self.space.report().settings)

    def drives(self):
        return {drive["serial"]: drive for drive in self.space.json()["drives"]}
