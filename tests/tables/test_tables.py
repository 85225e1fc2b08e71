import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.csv_output import to_csv
from fenris.core.problems import BadInput
from fenris.tables import cells
from fenris.tables.columns import Column
from fenris.tables.grids import LONGEST_CELL
from fenris.tables.table import Table
from tests.support import FENRIS

COLUMNS = (
    Column("date", cells.day, required=True),
    Column("unit_price", cells.number, required=True),
    Column("name"),
)
CLEAN = "date,unit_price,name\n2026-03-04,1234.5,café\n2026-03-25,1.125,010\n"
EXPECTED = [("2026-03-04", 1234.5, "café"), ("2026-03-25", 1.125, "010")]
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "no final newline": CLEAN.rstrip().encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "spaces after commas": CLEAN.replace(",", ", ").encode(),
    "a title and blank rows": f"Prices, 2026\n\n,,\n{CLEAN}\n,,\n".encode(),
    "excel's sep line": f"sep=,\n{CLEAN}".encode(),
    "joined with cat": CLEAN.replace("café\n", "café\ndate,unit_price,name\n").encode(),
    "german": "Date;Unit Price;NAME\n04.03.2026;1.234,5;café\n25.03.2026;1,125;010\n".encode(),
    "american": 'name,unitPrice,date\ncafé,"$1,234.50",3/4/2026\n010,1.125,3/25/2026\n'.encode(),
    "british": CLEAN.replace("2026-03-04", "04/03/2026")
    .replace("2026-03-25", "25/03/2026")
    .encode(),
    "json lines": (
        '{"date": "2026-03-04", "Unit Price": 1234.5, "name": "café"}\n\n'
        '{"date": "2026-03-25", "unit_price": "1.125", "name": "010", "more": [1]}'
    ).encode(),
}


def read(tmp_path, content):
    path = tmp_path / "prices.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = Table.read(path, COLUMNS)
    rows = [(str(row["date"]), row["unit_price"], row["name"]) for _, row in table]
    return rows, [(problem.line, problem.message) for problem in table.problems]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, form):
    assert read(tmp_path, SAVED[form]) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-02-30,1,x\n", "not a date"),
        ("2026-03-26,lots,x\n", "not a number"),
        ("2026-03-26,,x\n", "no unit_price"),
        ("2026-03-26,1,5,x\n", "4 cells under 3 headings"),
        ("2026-03-26,1", "cut short"),
        ("03/04/2026,1,x\n", "day first or month first"),
    ],
)
def test_a_bad_row_is_a_problem_with_its_line_and_hides_no_other(tmp_path, row, cause):
    rows, [(line, message)] = read(tmp_path, CLEAN + row)
    assert (rows, line) == (EXPECTED, 4)
    assert cause in message


def test_a_number_that_nothing_settles_is_not_guessed(tmp_path):
    rows, [(_, message)] = read(tmp_path, "date;unit_price\n2026-03-04;1.234\n")
    assert rows == []
    assert "1234 or 1.2340" in message


def test_a_quote_that_is_never_closed_swallows_no_rows(tmp_path):
    rows, problems = read(tmp_path, CLEAN.replace("name\n", 'name\n2026-03-01,1,"oops\n'))
    assert rows == EXPECTED
    assert [line for line, _ in problems] == [2]


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(tmp_path):
    text = CLEAN.replace("name\n", 'name\n2026-03-01,1,"oops\n') + '2026-03-26,1,"again\n'
    rows, problems = read(tmp_path, text)
    assert (rows, [line for line, _ in problems]) == (EXPECTED, [2, 5])


def test_text_after_a_closing_quote_stays_in_its_cell(tmp_path):
    rows, problems = read(tmp_path, CLEAN + '2026-03-26,"1" ,"Big" deal\n')
    assert (rows, problems) == ([*EXPECTED, ("2026-03-26", 1, "Big deal")], [])


def test_a_cell_too_long_to_read_is_a_problem(tmp_path):
    rows, [(line, message)] = read(tmp_path, CLEAN + f'2026-03-26,1,"{"x" * (LONGEST_CELL + 1)}"\n')
    assert (rows, line) == (EXPECTED, 4)
    assert "shorten it" in message


def test_a_quoted_cell_may_span_lines(tmp_path):
    rows, [(line, _)] = read(tmp_path, 'date,unit_price,name\n2026-03-04,1,"a\nb"\nbad,1,x\n')
    assert (rows, line) == ([("2026-03-04", 1, "a\nb")], 4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("date,cost\n2026-03-04,1\n", "no column unit_price"),
        ("date,unit_price,Unit Price\n", "two columns mean"),
        ('{\n"rows": [{"date": "2026-03-04"}]\n}', "one JSON object"),
        (b"PK\x03\x04\x14\0\xed\xbd", "not text but application/zip"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    rows, [(_, message)] = read(tmp_path, content)
    assert rows == []
    assert cause in message


def test_rows_that_disagree_about_a_key_are_both_left_out():
    table = Table.parse("x", COLUMNS, CLEAN + "2026-03-04,9,café\n2026-03-25,1.125,010\n")
    assert [str(date) for date in table.by("date")] == ["2026-03-25"]
    assert "also on line 2" in table.problems[0].message


def test_thousands_of_bad_rows_make_a_short_list(tmp_path):
    _, problems = read(tmp_path, CLEAN + "bad,1,x\n" * 1000)
    assert len(problems) == 21
    assert "980 more rows" in problems[-1][1]


def test_a_written_cell_is_no_formula_and_reads_back():
    text = to_csv(("date", "unit_price", "name"), [("2026-03-04", -1, "=cmd()\x1b")])
    assert ",-1,'=cmd()\n" in text
    assert [row["name"] for _, row in Table.parse("x", COLUMNS, text)] == ["=cmd()"]


@given(st.text('date,unit_price;\t"\r\n2026-1.{}[]: #\0', max_size=120), st.booleans())
def test_any_text_gives_rows_and_problems(text, with_header):
    try:
        table = Table.parse("x", COLUMNS, "date,unit_price\n" * with_header + text)
    except BadInput as error:
        assert error.line
    else:
        assert all(row["date"] for _, row in table)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_the_limits_refuse_under_a_memory_cap(space):
    os.truncate(space.write("predictions.csv", ""), 2 * 10**9)
    os.truncate(space.write("recs/x/huge.md", "---\nid: a\n---\n"), 10**9)
    space.write("recs/x/wide.md", f"---\nid: b\nx: {'y' * 300_000}\n---\n")
    space.write("recs/x/deep.md", f"---\nid: c\nx: {'[' * 100_000}\n---\n")
    laughs = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(20))
    space.write("recs/x/laughs.md", f"---\nid: d\nk0: &k0 lol\n{laughs}---\n")
    os.mkfifo(space.root / "recs/x/pipe.md")
    (space.root / "trades.csv").symlink_to("/dev/zero")
    space.rec("good", "x")
    capped = [
        "sh",
        "-c",
        'ulimit -v 400000; exec "$@"',
        "sh",
        *FENRIS,
        "--dir",
        space.root,
        "status",
    ]
    out = subprocess.run(capped, capture_output=True, text=True, timeout=120, check=True).stdout
    for said in (
        "predictions.csv: 2 GB is over the limit of 1 GB",
        "huge.md: 1 GB is over the limit of 5 MB",
        "wide.md:1: the frontmatter is, or expands to, over 256 kB",
        "laughs.md:1: the frontmatter is, or expands to, over 256 kB",
        "deep.md:1: the frontmatter is nested over 32 deep",
        "pipe.md: not a regular file",
        "trades.csv: not a regular file",
        "1 open",
    ):
        assert said in out


@pytest.mark.parametrize(
    ("last", "is_cut"), [("5000", True), ("50000", False), ("0", False), ("50\n", False)]
)
def test_an_unfinished_last_number_that_is_far_too_short_is_not_believed(tmp_path, last, is_cut):
    rows, problems = read(tmp_path, f"date,unit_price\n2026-03-04,5000000\n2026-03-05,{last}")
    assert (len(rows), len(problems)) == (2 - is_cut, is_cut)
