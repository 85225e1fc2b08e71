"""Public reports of real drives, read where they lie. Their expected values are model-labelled."""

import csv
from collections import Counter
from itertools import pairwise

import pytest

from fenris.core.figures import GIB
from fenris.core.problems import BadInput
from fenris.drives.importers import formats
from fenris.drives.importers.document import Options
from fenris.drives.section import DrivesSection
from tests.support import shared


def test_every_unambiguous_report_is_right_or_an_explained_unknown():
    tally = Counter()
    with shared("drives/expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        try:
            options = Options(time=1)
            [sample] = formats.read(shared("drives") / row["file"], options, lambda _: None)
            found, why = (sample.reading.counter, sample.reading.percent_used), sample.advice
            why = "a spinning disk" if sample.spins else why
        except BadInput as error:
            found, why = (None, None), str(error)
        slack = (GIB, 1) if row["kind"] == "ata_ssd" else (0, 0)
        fields = zip(
            ("bytes", "percent"),
            found,
            (row["bytes_written"], row["percent_used"]),
            slack,
            strict=True,
        )
        for name, value, expected, allowed in fields:
            if row["ambiguous"] in (name, "both"):
                tally[name, "ambiguous"] += 1
            elif value is None and expected != "unknown":
                assert why, row["file"]
                tally[name, "a spinning disk" if "spinning" in why else "unknown"] += 1
            else:
                assert (value is None) == (expected == "unknown"), row["file"]
                assert value is None or abs(value - int(expected)) <= allowed, row["file"]
                tally[name, "rightly none" if value is None else "right"] += 1
    print(len(rows), sorted(tally.items()))
    assert tally["bytes", "unknown"] == tally["percent", "unknown"] == 0


def test_a_wrapping_statistic_still_gives_a_rising_total(space):
    space.run("import", shared("drives/series/bsdhw_raw/mx500_devstat_wraps"))
    [drive] = space.report()[DrivesSection].ssds
    assert len(drive.readings) == 13
    assert all(one.counter < two.counter for one, two in pairwise(drive.readings))


def test_wear_past_a_hundred_percent_gives_no_negative_days(space):
    space.run("import", shared("drives/series/bsdhw_raw/samsung980_0_to_169"))
    space.now = space.now.replace(2023, 2, 10)
    drive = space.drive()
    assert (drive["percent_used"], drive["lifespan_days"]) == (169, 0)


def test_all_the_series_at_once_are_eight_drives(space):
    assert space.json("import", shared("drives/series/bsdhw_raw"))["skipped"] == []
    assert len(space.json()["drives"]) == 8


@pytest.mark.parametrize("name", ["dst-fallback", "clock-step"])
def test_smartd_logs_with_a_repeated_hour_or_a_stepped_clock_have_no_break(space, name):
    path = shared(f"drives/series/attrlog/{name}.ata.csv")
    result = space.json("import", path, "--tz", "America/New_York", "--unit", 512, "--serial", "A")
    assert (result["imported"] == len(path.read_text().splitlines())) is (name == "dst-fallback")
    assert not space.report()[DrivesSection].hard_disks[0].history.restarted


def test_the_forecast_beats_the_lifetime_average_on_real_histories(space):
    space.run("import", shared("drives/series/readings.csv"))
    scores = space.json("backtest")["scores"]
    assert len(scores) == 4
    assert all(score["error"] < score["shortcut_error"] for score in scores)
