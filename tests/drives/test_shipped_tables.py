"""The tables that need the archive of real reports, which is parsed once for them all."""

import re
import runpy
import sys

import pytest

from tests.support import CHECKOUT, shared

ARCHIVE = "drives/reports/reports.tar.xz"


@pytest.fixture
def script(monkeypatch, capsys):
    """Run a script in this process, and return what it printed."""
    monkeypatch.syspath_prepend(CHECKOUT / "scripts")

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(CHECKOUT / "scripts" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(("name", "table"), [("field", "endurance"), ("peers", "spreads")])
def test_a_shipped_table_of_other_drives_is_what_its_script_derives(script, name, table):
    derived = script(f"{name}_table.py", "derive", shared("drives/panel").parent)
    assert derived == (CHECKOUT / f"fenris/drives/field/{table}.csv").read_text()


def test_the_shipped_table_of_units_is_what_the_script_derives(script):
    derived = script("sata_table.py", "derive", shared(ARCHIVE))
    assert derived == (CHECKOUT / "fenris/drives/sata/models.csv").read_text()


def test_held_out_reports_get_a_total_and_few_are_wrong(script):
    labels = shared("drives/reports/expected.tsv")
    printed = script("sata_table.py", "measure", shared(ARCHIVE), labels)
    scores = re.findall(r"whole, \w+: given for (\S+)%; labels: (\d+) right, (\d+) wrong", printed)
    assert len(scores) == 2
    assert float(scores[0][0]) >= 92
    assert all(int(wrong) < 0.005 * int(right) for _, right, wrong in scores)
