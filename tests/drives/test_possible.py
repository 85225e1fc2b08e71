"""Figures that can't be true are unknown, from every source, and true ones stay."""

import csv
import json
import lzma

import pytest

from fenris.core.figures import GB, PB, TB
from fenris.drives.rules.history import History
from fenris.drives.rules.possible import believed, capacity_in_name
from tests.hardware import nvme_report
from tests.support import NOW, shared

MODEL, CENTURY = "Test NVMe 1TB", 876_000


def as_report(space, total, used, hours):
    log = {"percentage_used": used, "power_on_hours": hours}
    report = nvme_report(units=total // 512_000, at=NOW, **log) | {"nvme_total_capacity": TB}
    space.run("import", space.write("a.json", json.dumps(report)))


def as_table(space, total, used, hours):
    header = "time,model,serial,total_bytes,percent_used,power_on_hours"
    space.run(
        "import", space.write("a.csv", f"{header}\n{NOW},{MODEL},S1,{total},{used},{hours}\n")
    )


def as_day_file(space, total, used, hours):
    columns = {"model": MODEL, "percent_used": used, "power_on_hours": hours}
    space.days([1] * 20, total=total, rating=None, **columns)


@pytest.mark.parametrize("give", [as_report, as_table, as_day_file])
@pytest.mark.parametrize(
    ("given", "known", "cause"),
    [
        ((4 * TB, 100, 900), (4 * TB, None, 900), "4 TB written can't have worn it 100%"),
        ((4 * TB, 2, CENTURY), (4 * TB, 2, None), "no drive has run 876,000 hours"),
        ((512 * PB, 2, 900), (None, 2, 900), "can't have written 512 PB"),
        ((64 * TB, 100, 900), (64 * TB, 100, 900), None),
    ],
)
def test_an_impossible_figure_is_unknown_and_a_notice_says_why(space, give, given, known, cause):
    give(space, *given)
    status = space.json()
    [drive] = status["drives"]
    assert (drive["lifetime_bytes"], drive["percent_used"], drive["power_on_hours"]) == known
    assert [cause in notice for notice in status["notices"]] == ([True] if cause else [])
    if None in known[:2]:
        assert (drive["baseline"], drive["lifespan_days"]) == (None, None)


@pytest.mark.parametrize(
    ("model", "capacity"),
    [("Acme 1.92TB", 1920 * GB), ("SSD 860 EVO 500GB", 500 * GB), ("SD7TB3Q-256G-1006", None)],
)
def test_a_capacity_is_taken_only_from_a_word_of_the_name(model, capacity):
    assert capacity_in_name(model) == capacity


def test_real_nvme_drives_keep_their_figures():
    with lzma.open(shared("drives/panel/population.csv.xz"), "rt") as table:
        rows = [row for row in csv.DictReader(table) if row["interface"] == "nvme"]
    names = ("bytes_written", "percent_used", "power_on_hours", "capacity_bytes")
    assert len(rows) > 5000
    for row in rows:
        total, used, hours, capacity = (int(row[name]) if row[name] else None for name in names)
        history = History(counter=total, percent_used=used)
        assert believed(history, hours, capacity).impossible == {}, row
