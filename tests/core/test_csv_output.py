import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.csv_output import inert, to_csv
from fenris.core.text import one_line
from fenris.tables.columns import Column
from fenris.tables.table import Table

LEADS = "\x00\x01\x1b\x7f\x85\t\r\n \xa0\xad\u200b\u200e\u202e\u2060\u3000\u3164\ufe0f\ufeff"
SIGNS = "=+-@\uff1d\uff0b\uff0d\uff20\ufe66"


@given(st.text(LEADS + "'", max_size=4), st.sampled_from(SIGNS))
def test_a_formula_behind_anything_invisible_is_guarded_and_reads_back(lead, sign):
    formula = f"{lead}{sign}SUM(1,2)"
    text = to_csv(("id", "name"), [("a", formula)])
    assert next(csv.reader([text.partition("\n")[2]]))[1] == f"'{one_line(formula)}"
    [(_, row)] = Table.parse("x", (Column("id"), Column("name")), text)
    assert row["name"] == one_line(formula)


@pytest.mark.parametrize("text", ["a=b", "'tis", "'", "", " x", "1-2"])
def test_other_text_is_written_as_it_is(text):
    assert inert(text) == text


def test_export_guards_a_formula_behind_a_control_character(space, tmp_path):
    row = {"date": "2026-06-01", "bytes_written": 10**10, "model": "\x01=A1", "host": "\u200b@B"}
    space.write("days/ssd.jsonl", json.dumps(row))
    space.run("export", tmp_path / "out")
    [written] = csv.DictReader((tmp_path / "out/ssd.csv").read_text().splitlines())
    assert (written["model"], written["host"]) == ("'=A1", "'\u200b@B")
