import json
import subprocess
from dataclasses import replace

from prometheus_client.parser import text_string_to_metric_families

from fenris.app.metrics import NAMED_WRITERS, metrics
from fenris.drives.section import DrivesSection
from fenris.writers.rules.shares import OTHERS, UNATTRIBUTED, Writer
from fenris.writers.section import WritersSection
from fenris.writers.store import WHOLE_MACHINE, Writers
from tests.hardware import ata_report, nvme_report
from tests.support import NOW, program


def checked(page):
    """Each metric's samples, once promtool has accepted the page."""
    subprocess.run([program("promtool"), "check", "metrics"], input=page, text=True, check=True)
    return {family.name: family.samples for family in text_string_to_metric_families(page)}


def test_health_figures_are_metrics_for_hard_disks_too_and_unknown_ones_are_left_out(space):
    attributes = [(5, "Reallocated_Sector_Ct", 90, 12), (194, "Temperature_Celsius", 60, 41)]
    disk = ata_report(attributes, model="disk", rotation_rate=7200, smart_status={"passed": False})
    ssd = nvme_report(model="ssd", at=NOW, available_spare=80, media_errors=2, temperature=35)
    for report in (disk, ssd):
        space.run("import", space.write("a.json", json.dumps(report)))
    found = checked(space.run("status", "--prometheus").stdout)
    expected = {
        "drive_temperature_celsius": [35],
        "drive_power_on_seconds": [100 * 3600],
        "drive_spare_ratio": [0.8],
        "drive_media_errors": [2],
        "drive_pending_sectors": [],
        "hard_disk_temperature_celsius": [41],
        "hard_disk_reallocated_sectors": [12],
        "hard_disk_failing": [1],
    }
    assert {name: [s.value for s in found[f"fenris_{name}"]] for name in expected} == expected
    raised = [s.labels["symptom"] for s in found["fenris_hard_disk_symptom"] if s.value]
    assert raised == ["failing"]


def test_writers_are_few_series_that_add_up_whatever_they_are_called(space):
    space.days([50] * 3)
    odd = ['a"b\\', "two\nlines", "two lines", "bad\udcff"]
    names = [*odd, *(f"job {n}" for n in range(80)), OTHERS, UNATTRIBUTED]
    writers = Writers(tuple(Writer(name, 100) for name in names))
    report = space.report()
    drives = replace(
        report[DrivesSection], ssds=(report[DrivesSection].ssds[0]._replace(writers=writers),)
    )
    of_no_drive = replace(
        report[WritersSection],
        by_drive={WHOLE_MACHINE: Writers((Writer("cron", 7),), since_boot=True)},
    )
    changed = {"fenris.drives": drives, "fenris.writers": of_no_drive}
    report = replace(report, sections={**report.sections, **changed})
    *placed, unplaced = checked(metrics(report))["fenris_writer_written_bytes"]
    written = {sample.labels["writer"]: sample.value for sample in placed}
    assert len(written) == len(placed) <= NAMED_WRITERS + 2
    assert sum(written.values()) == 100 * len(names)
    assert (written['a"b\\'], written["two lines"], written[UNATTRIBUTED]) == (100, 200, 100)
    assert (placed[0].labels["drive"], placed[0].labels["period"]) == ("ssd", "7d")
    assert (unplaced.labels["period"], unplaced.value) == ("boot", 7)
