"""How often real drives raise a symptom.

`pytest -s` reads the whole archive instead of a part, and prints the counts of
docs/measurements.md.
"""

import csv
import lzma
import tarfile
from collections import Counter, defaultdict

from fenris.core.problems import BadInput
from fenris.core.times import HOUR
from fenris.drives.importers import formats
from fenris.drives.rules.health import LASTING_READINGS, SSD_LIMIT
from fenris.drives.rules.history import Reading, history_of
from fenris.drives.rules.symptoms import Symptom, Vitals, symptoms
from tests.support import shared


def read(path):
    try:
        return list(formats.read(path, formats.Options(time=1), lambda _: None))
    except BadInput:
        return []


def vitals_of(samples):
    newest = samples[-1]
    return Vitals(
        history_of([sample.reading for sample in samples]),
        model=newest.model,
        firmware=newest.firmware,
        own_limit=newest.temperature_limit,
        spins=newest.spins,
    )


def test_years_of_real_reports_raise_only_what_the_drives_showed():
    raised, reports = Counter(), 0
    for folder in sorted(shared("drives/series/bsdhw_raw").iterdir()):
        samples = [sample for path in sorted(folder.iterdir()) for sample in read(path)]
        reports += len(samples)
        for end in range(1, len(samples) + 1):
            raised.update((folder.name, s.value) for s in symptoms(vitals_of(samples[:end])))
    print(reports, raised)
    assert raised == {
        ("kingston_uv500_to_100", "media_errors"): 1,  # 0 to 2, as it wore out
        ("kingston_uv500_to_100", "worn"): 1,
        ("samsung980_0_to_169", "worn"): 4,
        ("samsung870evo_0_to_58", "media_errors"): 3,  # 0 to 387
        ("samsung980_0_to_169", "critical_warning"): 4,
    }


def test_few_drives_that_were_read_for_months_are_ever_hot():
    by_drive = defaultdict(list)
    with lzma.open(shared("drives/panel/readings.csv.xz"), "rt") as file:
        for row in csv.DictReader(file):
            if row["temperature_c"] and row["power_on_hours"]:
                at = int(row["power_on_hours"]) * HOUR
                by_drive[row["drive"]].append(Reading(at, temperature=int(row["temperature_c"])))
    series = [
        sorted(own, key=lambda reading: reading.at)
        for own in by_drive.values()
        if len(own) >= LASTING_READINGS
    ]
    once = [own for own in series if any(r.temperature >= SSD_LIMIT for r in own)]
    hot = [
        own
        for own in once
        if any(symptoms(Vitals(history_of(own[:end]))) for end in range(1, len(own) + 1))
    ]
    print(len(series), len(once), len(hot))
    assert 0 < len(hot) < len(once) / 2


def test_one_report_raises_only_the_drives_own_verdicts_and_its_firmware(tmp_path, pytestconfig):
    step = 1 if pytestconfig.getoption("capture") == "no" else 8
    raised, tally = Counter(), Counter()
    with tarfile.open(shared("drives/reports/reports.tar.xz")) as archive:
        for index, member in enumerate(filter(tarfile.TarInfo.isfile, archive)):
            report, is_tallied = archive.extractfile(member).read(), index % step == 0
            # The rarest symptoms come with a failed verdict, so all of those are read.
            if not is_tallied and b"result: FAILED" not in report:
                continue
            (path := tmp_path / "report.txt").write_bytes(report)
            for sample in read(path):
                vitals = vitals_of([sample])
                health, found = vitals.health, symptoms(vitals)
                errors = health.reallocated, health.pending, health.uncorrectable
                has_errors = any([*errors, health.media_errors, health.crc_errors])
                raised.update(found.keys())
                if not is_tallied:
                    continue
                tally["drives"] += 1
                tally["with a symptom"] += bool(found)
                tally["quiet, with old errors"] += has_errors and not found
                tally["at the heat limit"] += (sample.reading.temperature or 0) >= vitals.limit
    print(tally, raised)
    own = {Symptom.FAILING, Symptom.CRITICAL_WARNING, Symptom.SPARE_LOW, Symptom.WORN}
    assert set(raised) == own | {Symptom.FIRMWARE}
    assert tally["with a symptom"] < 0.03 * tally["drives"]
