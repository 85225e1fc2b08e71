"""The system service's real script, with a stand-in smartctl, and a plain user who reads after it.
The stand-in's answers follow smartmontools' source: smartctl.cpp, os_linux.cpp, scsiprint.cpp."""

import json
import os
import subprocess
from datetime import timedelta

import pytest

from fenris.app.doctor import diagnose
from fenris.core.figures import GB, GIB
from fenris.drives.machine.current import platform_of
from fenris.drives.section import DrivesSection
from fenris.drives.smart.excluded_models import UNSAFE_MODELS
from fenris.service.units import SCRIPT, TEMPLATES
from tests.hardware import DENIED, ata_report

ROOTS_SMARTCTL = """#!/bin/sh
here=$(dirname "$0")
[ "$1" != --scan ] || exec cat "$here/scan"
echo "$*" >>"$here/calls"
for word; do type=${last-} last=$word; done
cat "$here/${last##*/} $type"
"""
WRITTEN = (241, "Lifetime_Writes_GiB", 100, 5000)
PASSED = {"smart_status": {"passed": True}}
SPINS = {"rotation_rate": 7200, **PASSED}
NO_VOLUME = "DELL or MegaRaid controller, please try adding '-d megaraid,N'"
STANDBY_WORDS = (
    *("SLEEP", "STANDBY", "STANDBY_Y", "STANDBY (OS)", "LOW POWER", "STANDBY BY TIMER"),
    *("STANDBY BY COMMAND", "STANDBY_Y BY TIMER", "STANDBY_Y BY COMMAND", "IDLE_B"),
)


def refusal(text):
    return {"smartctl": {"messages": [{"string": text}]}}


def asleep(mode="STANDBY BY TIMER"):
    return refusal(f"Device is in {mode} mode, exit(3)")


class Server:
    """`drives` are what root's smartctl answers, by device and type. None is a hang."""

    def __init__(self, machine):
        self.machine, self.drives = machine, {}
        self.spool = machine.root / "run/fenris"
        machine.put("root/smartctl", ROOTS_SMARTCTL).chmod(0o755)
        machine.put("run/systemd/system/x", "")

    def disk(self, name, address, model, serial, vendor="ATA", rotates=0):
        """One that the kernel lists, and that a plain user may not open."""
        machine = self.machine
        machine.put(f"sys/class/scsi_disk/{address}/x", "")
        target = machine.put(f"sys/devices/{address}/state", "").parent
        machine.put(f"sys/block/{name}/x", "").with_name("device").symlink_to(target)
        page = b"\0\0\0\0" + serial.encode()
        number = f"8:{16 * (ord(name[-1]) - ord('a'))}"
        machine.block(
            name, GB // 512 * 512, number, rotates, vendor=vendor, model=model, vpd_pg80=page
        )
        machine.smart(name, DENIED)

    def volume(self):
        self.machine.put("sys/class/scsi_host/host0/proc_name", "megaraid_sas\n")
        self.disk("sda", "0:2:0:0", "MR9361-16i", "V0", "AVAGO", rotates=1)
        self.drives["/dev/sda", "scsi"] = refusal(NO_VOLUME)

    def behind(self, type_, serial, path="/dev/bus/0", **more):
        device = {"name": path, "type": f"sat+{type_}"}
        self.drives[path, type_] = ata_report([WRITTEN], serial=serial, device=device, **more)

    def run_script(self):
        machine, lines = self.machine, ["# a remark of smartctl's"]
        now = int(machine.now.timestamp())
        for (path, listed), report in self.drives.items():
            lines.append(f"{path} -d {listed} # {path}, SCSI device")
            type_ = "auto" if listed == "scsi" else listed
            said = {**(report or {}).get("smartctl", {}), "argv": ["smartctl", "-d", type_, path]}
            text = report and json.dumps(report | {"smartctl": said, "local_time": {"time_t": now}})
            machine.put(f"root/{path.rpartition('/')[2]} {type_}", text or "")
        machine.put("root/scan", "\n".join(lines))
        machine.put("root/calls", "")
        script = (TEMPLATES / SCRIPT).read_text()
        for real, made_up in {
            "/sys/": f"{machine.root}/sys/",
            "=/run/fenris": f"={self.spool}",
            "=/run/udev": f"={machine.root}/run/udev",
            "PATH=/": f"PATH={machine.root}/root:/",
            "-o root -g root": "",
        }.items():
            assert real in script
            script = script.replace(real, made_up)
        assert subprocess.run(["sh", "-c", script], capture_output=True, check=True).stderr == b""
        for file in self.spool.iterdir():
            os.utime(file, (now, now))
        return (machine.root / "root/calls").read_text().splitlines()

    def sync(self):
        self.machine.now += timedelta(minutes=15)
        self.run_script()
        self.machine.collect(seconds=1)
        return self.machine.space.json()


@pytest.fixture
def server(machine):
    return Server(machine)


def by_serial(document):
    return {each["serial"]: each for each in document["drives"] + document["hard_disks"]}


@pytest.mark.parametrize(
    ("path", "type_"),
    [
        ("/dev/bus/0", "megaraid,8"),
        ("/dev/bus/0", "mpi3mr,8"),
        ("/dev/bsg/sssraid0", "sssraid,1,8"),
    ],
)
def test_a_plain_user_reads_the_drives_behind_a_controller(server, path, type_):
    server.volume()
    server.behind(type_, "SSD1", path, **PASSED)
    server.behind(f"{type_}1", "HDD1", path, rotation_rate=7200, smart_status={"passed": False})
    document = server.sync()
    ssd, disk = by_serial(document)["SSD1"], document["hard_disks"][0]
    assert (ssd["device"], ssd["lifetime_bytes"]) == (f"{path} [{type_}]", 5000 * GIB)
    assert (disk["serial"], disk["healthy"], document["notices"]) == ("HDD1", False, [])
    assert "FAILED" in server.machine.space.refused("status", "--check")


def test_a_volume_has_the_kernels_count_and_says_how_to_see_its_drives(server):
    server.volume()
    assert "service install --system" in server.machine.collect().samples[0].advice
    assert "lists no drive behind" in str(by_serial(server.sync())["V0"]["facts"])
    server.behind("megaraid,0", "SSD1")
    volume = by_serial(server.sync())["V0"]
    assert "have their own rows" in str(volume["facts"])
    assert (volume["since_boot_bytes"], volume["lifetime_bytes"]) == (GB, None)


def test_the_health_that_a_controller_makes_up_for_a_volume_is_not_believed(server):
    server.disk("sda", "2:1:0:0", "LOGICAL VOLUME", "V0", "HP", rotates=1)
    server.machine.smart("sda", {"vendor": "HP", "serial_number": "V0", **PASSED})
    server.machine.collect()
    assert server.machine.drives()["V0"]["healthy"] is None


@pytest.mark.parametrize("mode", STANDBY_WORDS)
def test_a_sleeping_disk_behind_a_controller_keeps_its_place_in_silence(server, mode):
    server.volume()
    server.behind("megaraid,0", "HDD1", **SPINS)
    server.sync()
    server.drives["/dev/bus/0", "megaraid,0"] = asleep(mode)
    server.drives["/dev/bus/0", "megaraid,1"] = asleep(mode)
    document = server.sync()
    assert (by_serial(document)["HDD1"]["removed"], document["notices"]) == (False, [])
    assert "-n standby,3 -d megaraid,0" in server.run_script()[1]


@pytest.mark.parametrize("mode", STANDBY_WORDS)
def test_an_imported_report_of_a_sleeping_disk_is_named_as_such(space, mode):
    text = f"smartctl 7.3 2022-02-28 r5338\n\nDevice is in {mode} mode, exit(2)\n"
    assert "asleep" in space.run("import", space.write("a.txt", text), status=1).stdout


def test_a_disk_that_is_passed_through_is_asked_only_where_it_can_sleep(server):
    server.volume()
    server.disk("sdb", "0:1:2:0", "T", "HDD1", rotates=1)
    server.drives["/dev/sdb", "scsi"] = asleep("STANDBY")
    server.behind("megaraid,130", "HDD1", **SPINS)
    assert not any("megaraid" in call for call in server.run_script())
    listed = {"devices": [{"name": "/dev/bus/0", "type": "megaraid,130"}]}
    server.machine.put("bin/scan.json", json.dumps(listed))
    server.machine.collect()
    assert not any("megaraid" in call for call in server.machine.calls())


def test_a_drive_with_two_names_is_one_drive_under_the_kernels(server):
    server.disk("sdb", "3:0:0:0", "Test SATA SSD", "SSD1")
    server.behind("mpi3mr,0", "SSD1")
    server.drives["/dev/sdb", "scsi"] = ata_report([WRITTEN], serial="SSD1")
    assert [drive["device"] for drive in server.sync()["drives"]] == ["/dev/sdb"]
    assert len(server.machine.space.report()[DrivesSection].ssds[0].readings) == 1


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("hangs", "no answer within 15 s"),
        ("refuses", "INQUIRY failed"),
        ("the service stops", "the system service last read it at"),
        ("no service", "only root can read"),
    ],
)
def test_a_drive_behind_a_controller_that_is_not_read_is_not_taken_for_removed(
    server, trouble, said
):
    server.volume()
    server.behind("megaraid,0", "SSD1")
    server.sync()
    if trouble in ("hangs", "refuses"):
        server.drives["/dev/bus/0", "megaraid,0"] = refusal(said) if trouble == "refuses" else None
        server.sync()
    else:
        for file in server.spool.iterdir() if trouble == "no service" else ():
            file.unlink()
        server.machine.collect()
    document = server.machine.space.json()
    [notice] = document["notices"]
    assert (by_serial(document)["SSD1"]["removed"], said in notice) == (False, True)


def test_the_script_leaves_only_the_reports_of_drives_that_are_there(server):
    server.volume()
    server.behind("megaraid,0", "SSD1")
    server.behind("megaraid,1", "SSD2")
    server.sync()
    del server.drives["/dev/bus/0", "megaraid,0"]
    server.machine.put("run/fenris/_dev_sdz_sat.json.new", "{")
    drives = by_serial(server.sync())
    assert (drives["SSD1"]["removed"], drives["SSD2"]["removed"]) == (True, False)
    left = {file.name: file.stat().st_mode & 0o777 for file in server.spool.iterdir()}
    assert left == {"_dev_sda_auto.json": 0o644, "_dev_bus_0_megaraid_1.json": 0o644}


def plug_in_usb_ssd(machine, seconds_ago):
    place = machine.put("sys/devices/usb2/2-1/block/sdb/x", "").parent
    machine.put("sys/block/x", "").with_name("sdb").symlink_to(place)
    machine.block("sdb", 0, "8:16", 1, vendor="Samsung", model="PSSD T7", vpd_pg80=b"\0\0\0\0T7")
    machine.smart("sdb", DENIED)
    machine.put("proc/uptime", "9000.00 0")
    machine.put("run/udev/data/b8:16", f"I:{(9000 - seconds_ago) * 10**6}\n")


@pytest.mark.parametrize("former", [asleep(), ata_report(serial="HDD1", **SPINS)])
def test_the_report_of_the_drive_that_had_its_name_does_not_hide_a_usb_ssd(server, former):
    server.drives["/dev/sdb", "sat"] = former
    server.run_script()
    plug_in_usb_ssd(server.machine, seconds_ago=60)
    assert [sample.serial for sample in server.machine.collect(minutes=5).samples] == ["T7"]


@pytest.mark.parametrize("old_name", ["a.json", "z.json"])
def test_of_two_reports_for_one_device_the_newer_counts(server, old_name):
    machine = server.machine
    plug_in_usb_ssd(machine, seconds_ago=8000)
    old = ata_report(serial="HDD1", device={"name": "/dev/sdb", "type": "sat"}, **SPINS)
    server.drives["/dev/sdb", "sntasmedia"] = ata_report([WRITTEN], serial="SSD1")
    machine.now += timedelta(minutes=15)
    server.run_script()
    machine.put(f"run/fenris/{old_name}", json.dumps(old))
    assert [sample.serial for sample in machine.collect(seconds=1).samples] == ["SSD1"]


def test_a_drive_that_root_cannot_read_either_is_not_said_to_need_root(server):
    plug_in_usb_ssd(server.machine, seconds_ago=8000)
    server.drives["/dev/sdb", "scsi"] = refusal("/dev/sdb: Unknown USB bridge [0x04e8:0x4001]")
    assert "Unknown USB bridge" in str(by_serial(server.sync())["T7"]["facts"])


def test_the_script_spares_the_same_models_as_fenris():
    assert f"unsafe='{UNSAFE_MODELS.pattern}'" in (TEMPLATES / SCRIPT).read_text()


@pytest.mark.parametrize("rotates", [1, 0])
@pytest.mark.parametrize("model", ["SAMSUNG HD204UI", "SAMSUNG HD155UI", "ST2000DL004 HD20"])
def test_nothing_asks_a_disk_that_can_lose_data_by_it(server, model, rotates):
    machine = server.machine
    for name, address, its_model in (("sda", "1:0:0:0", model), ("sdb", "2:0:0:0", "HD103SJ")):
        server.disk(name, address, its_model, name, rotates=rotates)
        server.drives[f"/dev/{name}", "scsi"] = ata_report(serial=name, **SPINS)
    machine.put("sys/block/sda/device/hwmon/hwmon1/temp1_input", 30_000)
    assert [call.split()[-1] for call in server.run_script()] == ["/dev/sdb"]
    assert [sample.path for sample in machine.collect(seconds=1).samples] == ["/dev/sdb"]
    assert not any(call.endswith("/dev/sda") for call in machine.calls())
    assert "can lose data" in platform_of(machine.workspace()).scan(0).resting["/dev/sda"]


def test_such_a_disk_is_known_by_udev_where_a_bridge_has_its_own_name(server):
    server.disk("sda", "1:0:0:0", "USB Bridge", "S1", vendor="Acme", rotates=1)
    server.machine.put("run/udev/data/b8:0", "E:ID_BUS=ata\nE:ID_MODEL_ENC=SAMSUNG\\x20HD204UI\n")
    server.drives["/dev/sda", "scsi"] = ata_report(**SPINS)
    assert server.run_script() == []
    assert server.machine.collect().samples == []
    assert not any(call.endswith("/dev/sda") for call in server.machine.calls())


def test_the_script_asks_such_a_disk_only_once_where_a_controller_hides_its_model(server):
    server.volume()
    server.behind("megaraid,0", "HDD1", model="SAMSUNG HD204UI", **SPINS)
    asked = [sum("megaraid,0" in call for call in server.run_script()) for _ in range(3)]
    assert asked == [1, 0, 0]
    server.machine.collect(seconds=1)
    later = int(server.machine.now.timestamp()) + 3600
    [why] = platform_of(server.machine.workspace()).scan(later).resting.values()
    assert "can lose data" in why


def test_root_asks_such_a_disk_once_a_boot_where_a_bridge_hides_its_model(machine):
    machine.smart("sda", ata_report(model="SAMSUNG HD204UI", **SPINS))

    def times_asked(seconds_up):
        machine.put("proc/uptime", f"{seconds_up}.0 0")
        machine.collect()
        return sum(call.endswith("/dev/sda") for call in machine.calls())

    assert [times_asked(seconds) for seconds in (60, 3660, 7260, 60, 3660)] == [1, 1, 1, 2, 2]
    found = diagnose(machine.workspace(), machine.space.report())
    assert "can lose data" in found.scan.resting["/dev/sda"]
