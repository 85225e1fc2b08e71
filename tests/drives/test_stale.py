"""A drive that a timer should be feeding, on a machine whose sleep and boots the test sets."""

import json
import os
from datetime import timedelta

import pytest

from fenris.alerts import sync as alerting
from fenris.alerts.section import AlertsSection
from fenris.core.times import DAY, HOUR, seconds
from fenris.core.workspace import Workspace
from fenris.drives.machine import sampling, scan
from fenris.drives.rules.power import Uptime
from fenris.engine.reader import Reader
from fenris.engine.sync import SyncRun
from fenris.service import units
from tests.hardware import nvme_report


class Host:
    def __init__(self, machine):
        self.machine, self.uptime = machine, Uptime(9 * DAY, 2 * DAY)

    def install(self, folder=units.SYSTEM_UNITS, workspace=None, days_ago=30, enabled=True):
        root, folder = units.quoted(workspace or self.machine.space.root), str(folder).lstrip("/")
        unit = self.machine.put(f"{folder}/{units.SERVICE}", f"ExecStart=/p --dir {root} sync\n")
        os.utime(unit, (0, seconds(self.machine.now) - days_ago * DAY))
        if enabled:
            self.machine.put(f"{folder}/timers.target.wants/{units.TIMER}", "")

    def wait(self, awake=0, asleep=0):
        self.machine.now += timedelta(hours=awake + asleep)
        since_boot = self.uptime.since_boot + round((awake + asleep) * HOUR)
        self.uptime = Uptime(since_boot, self.uptime.awake + round(awake * HOUR))

    def reboot(self, off):
        self.machine.now += timedelta(hours=off)
        self.uptime = Uptime(0, 0)

    def sample(self, by_root=True):
        if by_root:
            report = nvme_report("A", at=self.machine.now)
            self.machine.put("run/fenris/nvme0.json", json.dumps(report))
        return self.machine.collect(seconds=0).samples[0]

    def alerts(self, workspace=None):
        report = Reader(workspace or self.machine.workspace()).report()
        return [
            found.text for found in report[AlertsSection].holding if found.kind == "stale_drive"
        ]


@pytest.fixture
def host(machine, monkeypatch):
    found = Host(machine)
    monkeypatch.setattr(scan, "uptime_of", lambda _: found.uptime)
    machine.nvme(0, "A", 0, root=False)
    return found


@pytest.mark.parametrize("folder", [units.SYSTEM_UNITS, units.user_units()], ids=["system", "user"])
def test_a_drive_that_its_timer_does_not_read_is_an_alert_until_it_is_read(host, folder):
    host.install(folder)
    host.sample()
    host.wait(awake=2)
    assert host.alerts() == []
    host.wait(awake=0.01)
    assert host.alerts() == [
        "Test NVMe 1TB has had no reading since 2026-06-15 12:00, though the service is installed; "
        "`fenris doctor` says why"
    ]
    host.sample()
    assert host.alerts() == []


def test_time_asleep_or_off_does_not_count(host):
    host.install()
    host.sample()
    host.wait(awake=1.9, asleep=70)
    assert host.alerts() == []
    host.reboot(off=70)
    host.wait(awake=1.9, asleep=5)
    assert host.alerts() == []
    host.wait(awake=0.2)
    assert len(host.alerts()) == 1


def test_an_open_alert_outlasts_a_reboot(host):
    host.install()
    host.sample()
    host.wait(awake=3)
    alerting.alert(SyncRun(Reader(host.machine.workspace())))
    host.reboot(off=1)
    assert len(host.alerts()) == 1


@pytest.mark.parametrize("case", ["no timer", "another's", "just installed", "off", "--now"])
def test_where_nothing_should_have_fed_it_there_is_no_alert(host, machine, case):
    host.sample()
    host.wait(awake=50)
    if case != "no timer":
        workspace = "/other" if case == "another's" else None
        host.install(workspace=workspace, days_ago=0 if case == "just installed" else 30)
    if case == "off":
        machine.space.settings("[drives]\nsample = false")
    past = Workspace(machine.space.root, machine.now, machine_root=machine.root)
    assert host.alerts(past if case == "--now" else None) == []


def test_a_pause_is_no_fault_and_nor_is_its_end(host):
    host.install()
    host.sample()
    for paused, hours, expected in ((True, 50, 0), (False, 1, 0), (False, 1.1, 1)):
        sampling.set_paused(host.machine.workspace(), paused)
        host.wait(awake=hours)
        assert len(host.alerts()) == expected


@pytest.mark.parametrize(
    ("folder", "was_read", "expected"),
    [(units.SYSTEM_UNITS, True, 1), (units.SYSTEM_UNITS, False, 0), (units.user_units(), True, 0)],
    ids=["stopped", "never could", "no root script"],
)
def test_the_kernels_counter_does_not_hide_a_stopped_root_script(host, folder, was_read, expected):
    host.install(folder)
    host.sample(by_root=was_read)
    for _ in range(4):
        assert host.alerts() == []
        host.wait(awake=1)
        assert host.sample(by_root=False).source.name == "KERNEL"
    said = "not been read by the system service since 2026-06-15 13:00"
    assert [said in text for text in host.alerts()] == [True] * expected
    host.wait(awake=0.25)
    host.sample()
    assert host.alerts() == []


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("no report", "has not lately; `fenris doctor`"),
        ("disabled", "`sudo systemctl enable --now fenris.timer`"),
        ("no smartctl", "install smartmontools, which the system service needs"),
    ],
)
def test_advice_never_asks_for_the_service_that_is_installed(host, monkeypatch, fault, said):
    (host.machine.root / "run/systemd/system").mkdir(parents=True)
    host.install(units.user_units())
    assert "service install --system" in host.sample(by_root=False).advice
    host.install(enabled=fault != "disabled")
    if fault == "no smartctl":
        monkeypatch.setenv("PATH", "/nonexistent")
    advice = host.sample(by_root=False).advice
    assert said in advice
    assert "service install" not in advice
