"""smartctl_exporter's series, old and new, in a real Prometheus."""

import json
import re
from contextlib import ExitStack
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.figures import GB, GIB, TB
from fenris.core.times import DAY, HOUR, iso, moment_at, seconds
from fenris.drives.fleet.data_units import UnitTally, repaired_totals
from fenris.drives.fleet.scrapes import Scrape
from fenris.drives.origin import Source
from fenris.drives.recording import recording
from fenris.drives.rules.history import Reading
from fenris.drives.sample import Sample
from fenris.drives.sata import models
from fenris.drives.section import DrivesSection
from tests.exporter import Fleet
from tests.hardware import ata_report, nvme_report
from tests.servers import prometheus_with
from tests.support import NOW, ago, free_port

END = seconds(NOW)
TIMES = range(END - 10 * DAY, END + 1, 6 * HOUR)
UNIT, UNITS_A_STEP = 512_000, 5001
RATE = 4 * UNITS_A_STEP * UNIT
PASSED, FAILED = {"smart_status": {"passed": True}}, {"smart_status": {"passed": False}}


@pytest.fixture
def serve(space, tmp_path):
    with ExitStack() as servers:

        def start(fleet, *options, **more):
            url = servers.enter_context(prometheus_with(fleet.lines(), tmp_path, *options, **more))
            space.settings(f'[drives]\nprometheus = "{url}"\n')
            return url

        yield start


def units_at(at, first=10**7):
    return first + UNITS_A_STEP * (at - TIMES[0]) // TIMES.step


def nvme(serial, at, block=4096, device="nvme0", first=10**7, **more):
    units = units_at(at, first)
    report = nvme_report(serial, units, data_units_read=3 * units + 8, percentage_used=2)
    report["device"]["name"] = f"/dev/{device}"
    hours = {"hours": (at - TIMES[0]) // HOUR + first // 1000}
    return report | {"logical_block_size": block, "power_on_time": hours} | PASSED | more


def on(device, kind, report):
    return report | {"device": {"name": f"/dev/{device}", "type": kind}}


def by_serial(space):
    return {drive["serial"]: drive for drive in space.json()["drives"]}


def store(space, serial, counters, host="host", **reading):
    """As a release did that took the exporter's word."""
    with space.workspace().state.writing() as db, recording(db) as recorder:
        for at, counter in counters.items():
            taken = Reading(at, counter, 2, **reading)
            recorder.record(
                Sample("Test NVMe 1TB", serial, taken, Source.PROMETHEUS, "nvme0", host)
            )


def assert_true_history(space, serials):
    drives = {drive.serial: drive for drive in space.report()[DrivesSection].ssds}
    assert drives.keys() == set(serials)
    for serial, drive in drives.items():
        counted = {each.at: each.counter for each in drive.readings if each.counter}
        assert counted == {at: units_at(at) * UNIT for at in counted}, serial
        assert min(counted) <= TIMES[0] + DAY, serial
        assert drive.history.lifetime_bytes == units_at(END) * UNIT, serial
        assert drive.projection.evidence.rate == pytest.approx(RATE), serial


def test_nvme_bytes_are_right_from_every_version_and_through_a_change_of_it(space, serve):
    fleet, serials = Fleet(), []
    steady = [(version, version) for version in (8, 9, 11, 12, 13, 14)]
    for before, after in (*steady, (8, 14), (9, 10), (12, 13), (12, 14), (14, 12)):
        for block in (512, 4096):
            serials.append(serial := f"V{before}-{after}-{block}")
            for at in TIMES:
                version = before if at <= END - 5 * DAY else after
                fleet.scrape(at, nvme(serial, at, block), version, instance=serial)
    serve(fleet)
    for days in (7, 5, 0):
        space.now = ago(days)
        space.run("sync")
    assert_true_history(space, serials)
    assert space.json()["notices"] == []


def test_history_stored_from_an_old_exporter_is_corrected_once(space, serve):
    fleet, stored = Fleet(), TIMES[:-4]
    factors = {
        "old": lambda at: 4096 * 1000,
        "older": lambda at: 4096 * 1024,
        "upgraded": lambda at: 4096 * 1000 if at < END - 5 * DAY else UNIT,
        "right": lambda at: UNIT,
    }
    for (serial, factor), version in zip(factors.items(), (12, 9, 13, 13), strict=True):
        store(space, serial, {at: units_at(at) * factor(at) for at in stored}, host=serial)
        for at in TIMES[-10:]:  # Prometheus has forgotten the rest
            fleet.scrape(at, nvme(serial, at), version, instance=serial)
    serve(fleet)
    ids = {drive["id"] for drive in space.json()["drives"]}
    said = space.run("sync").stdout
    assert re.search(r"1TB old: \d+ stored readings corrected \(written 5.2\d* TB, was 41", said)
    assert said.count("corrected") == 3
    assert_true_history(space, factors)
    assert {drive["id"] for drive in space.json()["drives"]} == ids
    space.now += timedelta(hours=1)
    assert "corrected" not in space.run("sync").stdout


def test_an_idle_drive_whose_counts_fit_two_versions_has_no_total_and_says_why(space, serve):
    fleet = Fleet()
    for at in TIMES:
        fleet.scrape(at, nvme("idle", TIMES[0]), 12, instance="a")
        fleet.scrape(at, nvme("known", TIMES[0]), 14, instance="b")
    serve(fleet)
    space.run("sync")
    drives = by_serial(space)
    assert (drives["idle"]["lifetime_bytes"], drives["idle"]["percent_used"]) == (None, 2)
    assert "up to 0.12 overstates" in json.dumps(drives["idle"]["facts"])
    assert drives["known"]["lifetime_bytes"] == 10**7 * UNIT


@given(
    steps=st.lists(st.integers(0, 10**4), min_size=1, max_size=30),
    block=st.sampled_from([512, 4096]),
    old=st.sampled_from([1000, 1024]),
    upgrade=st.integers(0, 30),
)
def test_a_settled_total_follows_an_upgrade_at_any_time(steps, block, old, upgrade):
    units, counts, truths = 10**7 + 1, [], []
    tally = UnitTally(total=units * UNIT)
    for number, step in enumerate(steps):
        units += step
        counts.append(units * (block * old if number < upgrade else UNIT))
        truths.append(units * UNIT)
        scrape = Scrape(number, {}, gauges={"bytes_written": counts[-1], "block_size": block})
        tally = tally.after(scrape)
        assert (tally.is_settled, tally.total) == (True, truths[-1])
    assert list(repaired_totals(counts[::-1], scrape, tally.total)) == truths[::-1]
    assert list(repaired_totals(truths[::-1], scrape, tally.total)) == truths[::-1]


def test_round_totals_from_an_import_are_not_taken_for_an_old_exporters():
    scrape = Scrape(0, {}, gauges={"bytes_written": 10**7 * UNIT, "block_size": 512})
    assert list(repaired_totals([900 * GIB, 800 * GIB], scrape, 10**7 * UNIT)) == [
        900 * GIB,
        800 * GIB,
    ]


@pytest.mark.parametrize("version", [9, 13, 15])
def test_no_drive_vanishes_for_want_of_a_total(space, serve, version):
    attributes = [
        (3, "Spin_Up_Time", 100, 0),  # some SSDs have a hard disk's attributes
        (5, "Reallocated_Sector_Ct", 90, 12),
        (10, "Spin_Retry_Count", 100, 0),
        (194, "Temperature_Celsius", 60, 41),
        (199, "UDMA_CRC_Error_Count", 100, 3),
    ]
    log = {"write": {"gigabytes_processed": "2500.5"}, "read": {"total_uncorrected_errors": 4}}
    sas = {"model_name": "SAS SSD", "serial_number": "sas", "scsi_grown_defect_list": 7}
    sas |= {"scsi_error_counter_log": log, "scsi_percentage_used_endurance_indicator": 9}
    namespaces = nvme("namespaces", END, block=0, nvme_total_capacity=4 * TB)
    fleet = Fleet()
    for report in (
        ata_report(attributes, serial="failed", **FAILED),
        on("sdb", "scsi", sas | PASSED),
        on("sdc", "scsi", {"model_name": "DELL PERC H730", "serial_number": "volume"}),
        on("sdd", "sntrealtek", nvme("usb", END, block=512)),
        on("sde", "scsi", sas | {"serial_number": "unassessed", "temperature": {"current": 30}}),
        namespaces,
    ):
        fleet.scrape(END - 60, report, version)
    serve(fleet)
    assert (
        "no SMART values for DELL PERC H730 volume (sdc on host:9633)" in space.run("sync").stderr
    )
    drives = {drive.serial: drive for drive in space.report()[DrivesSection].ssds}
    assert drives.keys() == {"failed", "sas", "usb", "namespaces", "unassessed"}
    for drive in drives.values():
        assert drive.history.counter or "smartctl_exporter sends no" in drive.advice
    failed, sas = drives["failed"].vitals.health, drives["sas"].vitals.health
    assert (failed.reallocated, failed.crc_errors, drives["failed"].temperature) == (12, 3, 41)
    assert [serial for serial, drive in drives.items() if drive.vitals.health.failing] == ["failed"]
    assert "FAILED" in space.refused("status", "--check")
    assert drives["sas"].history.percent_used == (9 if version >= 15 else None)
    if version >= 13:
        assert (drives["sas"].history.counter, sas.media_errors) == (2500 * GB + GB // 2, 4)
        assert (sas.reallocated, drives["namespaces"].capacity) == (7, 4 * TB)
        assert drives["namespaces"].history.counter == units_at(END) * UNIT


def test_a_sata_drive_is_known_by_all_of_its_attributes_or_by_one_imported_report(space, serve):
    layout = next(
        key.text
        for key, entry in models.shipped().items()
        if key.kind is models.Likeness.LAYOUT and entry.counter == ("241 raw", GIB)
    )
    others = [(int(id_), "Unknown_Attribute", 100, 0) for id_ in layout.split() if id_ != "241"]
    written = 241, "Total_LBAs_Written", 100, 3000
    size = {"user_capacity": {"bytes": 500 * GB}, **PASSED}
    fleet = Fleet()
    fleet.scrape(END, ata_report([*others, written], serial="listed", **size), instance="a")
    fleet.scrape(END, ata_report([written], serial="unlisted", **size), instance="b")
    serve(fleet)
    space.run("sync")
    assert [by_serial(space)[s]["lifetime_bytes"] for s in ("listed", "unlisted")] == [
        3000 * GIB,
        None,
    ]
    statistic = 1, 24, 2990 * GIB // 512
    whole = ata_report([(*written[:3], 2990)], [statistic], serial="unlisted", at=ago(1), **size)
    space.run("import", space.write("x.json", json.dumps(whole)))
    assert by_serial(space)["unlisted"]["lifetime_bytes"] == 3000 * GIB


def test_machines_that_share_an_instance_are_kept_apart_and_keep_their_stored_drives(space, serve):
    fleet, shared = Fleet(), {"instance": "localhost:9633"}
    for at in TIMES:
        for replica in ("r1", "r2"):
            fleet.scrape(at, nvme("A", at), site="a", replica=replica, **shared)
        if at < END - DAY:
            fleet.scrape(at, nvme("B", at), site="b", replica="r1", **shared)
        fleet.scrape(at, nvme("", at, first=3 * 10**7), site="c", replica="r2", **shared)
        fleet.scrape(at, nvme("", at, first=10**7), site="d", replica="r2", **shared)
        fleet.scrape(at, nvme("P", at), instance="node", pod=f"pod{at // (3 * DAY)}")
        for port in (9001, 9002):
            fleet.scrape(at, nvme(f"T{port}", at), instance=f"tunnel:{port}")
    early = {at: units_at(at) * UNIT for at in TIMES[:4]}
    store(space, "A", early, "localhost")
    store(space, None, early, "localhost", power_on_hours=10_000)
    stored = {drive["serial"]: drive["id"] for drive in space.json()["drives"]}
    serve(fleet)
    for days in (1, 0):
        space.now = ago(days)
        space.run("sync")
    found = space.json()["drives"]
    drives = {drive["host"]: drive for drive in found}
    assert len(found) == len(drives)
    assert {host: drive["serial"] for host, drive in drives.items()} == {
        "localhost (a)": "A",
        "localhost (b)": "B",
        "localhost (c)": None,
        "localhost (d)": None,
        "node": "P",
        "tunnel (tunnel:9001)": "T9001",
        "tunnel (tunnel:9002)": "T9002",
    }
    assert [drives[f"localhost ({site})"]["id"] for site in "ad"] == [stored["A"], stored[None]]
    assert all(drive["rate_bytes_per_day"] == pytest.approx(RATE) for drive in found)


def test_drives_with_the_very_same_labels_are_named_in_a_notice(space, serve):
    fleet = Fleet()
    for at in range(END - 3 * HOUR, END + 1, HOUR):
        fleet.scrape(at, nvme("A", at))
        fleet.scrape(at - 60, nvme("B", at))
        fleet.scrape(at - 60, nvme("old", at), instance="swapped")
    fleet.scrape(END, nvme("new", END), instance="swapped")
    serve(fleet)
    space.run("sync")
    [notice] = space.json()["notices"]
    assert "1TB A (nvme0 on host:9633), Test NVMe 1TB B (nvme0 on host:9633), so" in notice
    assert list(by_serial(space)) == ["old"]


def test_attributes_whose_ids_were_dropped_are_named_in_a_notice(space, serve):
    fleet = Fleet()
    fleet.scrape(END - 60, ata_report([(5, "Reallocated_Sector_Ct", 90, 12)], **PASSED))
    fleet.scrape(END - 60, nvme("A", END))
    relabelled = [re.sub(r'attribute_id="\d+",', "", line) for line in fleet.lines()]
    fleet.lines = lambda: relabelled
    serve(fleet)
    space.run("sync")
    [notice] = [each for each in space.json()["notices"] if "no attribute_id" in each]
    assert "(sda on host:9633)" in notice
    assert "nvme0" not in notice


def test_no_series_is_a_notice_until_the_first_scrape(space, serve):
    fleet = Fleet()
    fleet.scrape(END + 600, nvme("A", END))
    serve(fleet)
    assert "no smartctl_device series from the last hour; check" in space.run("sync").stderr
    space.now = NOW + timedelta(minutes=11)
    space.run("sync")
    assert (list(by_serial(space)), space.json()["notices"]) == (["A"], [])
    space.now = NOW + timedelta(hours=3)
    for _ in range(2):
        space.run("sync")
        assert "no smartctl_device series" in space.json()["notices"][0]


def test_prometheus_is_quoted_when_it_refuses(space, serve):
    fleet = Fleet()
    for at in TIMES:
        fleet.scrape(at, nvme("A", at))
    url = serve(fleet, "--query.max-samples=5")
    refusal = space.refused("sync")
    assert "would load too many samples" in refusal
    assert "--query.max-samples" in space.json()["notices"][0]
    space.settings(f'[drives]\nprometheus = "{url}/graph"\n')
    assert '404 Not Found ("404 page not found"); drives.prometheus must' in space.refused("sync")


def test_a_warning_that_comes_with_an_answer_is_a_notice(space, serve):
    """A remote store that is down gives one."""
    fleet = Fleet()
    fleet.scrape(END, nvme("A", END))
    remote = f"remote_read: [{{url: 'http://127.0.0.1:{free_port()}/read', read_recent: true}}]"
    serve(fleet, config=remote)
    space.run("sync")
    assert list(by_serial(space)) == ["A"]
    assert re.match('Prometheus warned ".*refused', space.json()["notices"][0])


def test_a_report_that_the_exporter_only_repeats_is_no_reading(space, serve):
    fleet, last = Fleet(), TIMES[1]
    for at in TIMES:
        fleet.scrape(at, nvme("dead", min(at, last)), instance="a")
        hours = {"power_on_time": {"hours": at // HOUR % 1000}}
        fleet.scrape(at, nvme("idle", last, **hours), instance="b")
        # Some drives count no hours while they save power.
        degrees = {"temperature": {"current": 30 + at // DAY % 2}}
        fleet.scrape(at, nvme("dozing", last, **degrees), instance="c")
        fleet.scrape(at, nvme("woken", at if at > END - DAY else last), instance="d")
        disk = ata_report([(5, "Reallocated_Sector_Ct", 100, 0)], serial="parked", **PASSED)
        fleet.scrape(at, disk | {"rotation_rate": 7200}, instance="e")
    serve(fleet)
    for days in (5, 0):
        space.now = ago(days)
        space.run("sync")
    drives, status = by_serial(space), space.json()
    healthy = {serial: drive["healthy"] for serial, drive in drives.items()}
    assert healthy == {"dead": None, "idle": True, "dozing": True, "woken": True}
    assert drives["dead"]["read_at"] == iso(moment_at(last))
    assert status["hard_disks"][0]["health"] == []
    [notice] = status["notices"]
    assert "repeated one report of Test NVMe 1TB dead (nvme0 on a) for" in notice
    said = space.refused("status", "--check")
    assert (said.count("has sent nothing"), "on a has sent nothing for 9 days" in said) == (1, True)


def test_an_imported_report_does_not_hide_the_fleets_earlier_readings(space, serve):
    fleet = Fleet()
    for at in TIMES:
        fleet.scrape(at, nvme("S1", at))
    serve(fleet)
    report = nvme("S1", END, local_time={"time_t": END})
    space.run("import", space.write("one.json", json.dumps(report)))
    space.run("sync")
    assert_true_history(space, ["S1"])


def test_a_drive_that_is_sampled_here_gains_its_past_from_the_fleet(machine, serve):
    fleet = Fleet()
    for at in TIMES:
        fleet.scrape(at, nvme("S1", at))
    machine.nvme(0, "S1", units_at(END))
    machine.collect(hours=0)
    serve(fleet)
    machine.space.run("sync")
    assert_true_history(machine.space, ["S1"])
    assert machine.space.drive()["source"] == "smartctl"
