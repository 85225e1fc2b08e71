"""Workbooks, gzip files and JSON arrays give what the plain file gives. All are generated."""

import csv
import gzip
import io
import json
import random
import re
import zipfile
from datetime import date, datetime
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

from fenris.drives import table_cells
from fenris.drives.section import DrivesSection
from fenris.recs.doors import door_specs
from fenris.tables import cells
from fenris.tables import files as table_files
from fenris.tables.columns import Column
from fenris.tables.table import Table
from fenris.trades.exports.reading import read_export
from fenris.trades.section import TradesSection
from tests.support import workbook

COLUMNS = (
    Column("date", cells.day, required=True),
    Column("price", cells.exact, required=True),
    Column("used", table_cells.percent_used),
    Column("id"),
)
HEADER = ["Date", "Price", "Used", "Id"]
DAY = date(2026, 3, 4)
ROWS = [HEADER, [DAY, 2.5]]
BROKERS = Path(__file__).parents[1] / "trades" / "brokers"
SHEET = "xl/worksheets/sheet1.xml"
TRADE = {"id": "a", "ticker": "X", "realized_pnl": 100, "exit_at": "2026-01-05"}
TRADES_CSV = "id,ticker,realized_pnl,exit_at\na,X,100,2026-01-05\n"
TRADE_FILES = {
    "trades.xlsx": workbook([list(TRADE), list(TRADE.values())]),
    "trades.csv.gz": gzip.compress(TRADES_CSV.encode("utf-16")),
    "trades.tsv.gz": gzip.compress(TRADES_CSV.replace(",", "\t").encode()),
    "trades.jsonl.gz": gzip.compress(json.dumps(TRADE).encode()),
    "Trades.JSON": json.dumps([TRADE], indent=2).encode("utf-8-sig"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.xlsx"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        table = Table.read(tmp_path / name, COLUMNS)
        rows = {line: tuple(row.values()) for line, row in table}
        return rows, [(p.line, p.message) for p in table.problems], " | ".join(table.notices)

    return read


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return out.getvalue()


def edited(data, old, new):
    parts = parts_of(data)
    assert old in parts[SHEET]
    return zipped(parts | {SHEET: parts[SHEET].replace(old, new)})


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def test_a_sheets_cells_mean_what_they_show_and_its_lines_are_its_rows(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook([[], ["My\nprices"], [None, *HEADER]])))
    book.active.append([None, DAY, 1.234, 0.11, "010"])
    book.active.append([None, datetime.fromisoformat("2026-03-04T23:59"), 0.1 + 0.2, 7, 12])
    book.active.append([None, "4 March 2026", "1,5", None, 'a,"b"\nc'])
    book.active.append([None, DAY, 1e-7, 3, 10**15])
    book.active["D4"].number_format = "0.0%"
    book.active["D5"].number_format = '0"%"'
    rows = {
        4: (DAY, Fraction("1.234"), 11, "010"),
        5: (DAY, Fraction("0.3"), 7, "12"),
        6: (DAY, Fraction("1.5"), None, 'a,"b" c'),
        7: (DAY, Fraction("1e-7"), 3, "1000000000000000"),
    }
    assert read(saved(book)) == (rows, [], "")


def test_a_workbook_that_counts_from_1904_has_its_dates_right_and_names_plain_numbers(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(ROWS)))
    book.epoch = openpyxl.utils.datetime.MAC_EPOCH
    assert read(saved(book)) == ({2: (DAY, 2.5, None, None)}, [], "")
    book.active.append([44700, 3])
    assert "count from 1904" in read(saved(book))[2]
    assert read(workbook([*ROWS, [44700, 3]]))[2] == ""


def test_errors_and_formulas_with_no_value_are_named(read):
    data = workbook([HEADER, [DAY, "#DIV/0!"], [DAY, "=1+1"], [DAY, "=2+2"], [DAY, "=3+3"]])
    empty = re.search(rb"<v ?/>|<v></v>", parts_of(data)[SHEET])[0]
    data = edited(data, b"2+2</f>" + empty, b"2+2</f><v>4</v>")
    data = edited(data, b"3+3</f>" + empty, b"3+3</f><v>0</v>")  # as XlsxWriter leaves it
    rows, problems, notices = read(data)
    assert rows == {4: (DAY, 4, None, None)}
    assert [line for line, _ in problems] == [2, 3, 5]
    assert "in B2 (#DIV/0!)" in notices
    assert "no value is stored for the formula in B3, B5" in notices


def test_an_open_document_sheet_keeps_its_percentages_and_errors(read):
    def row(*contents):
        return f"<table:table-row>{''.join(contents)}</table:table-row>"

    def cell(kind, more="", shown=""):
        start = f'<table:table-cell office:value-type="{kind}" {more}>'
        return f"{start}<text:p>{shown}</text:p></table:table-cell>"

    rows = row(*(cell("string", shown=heading) for heading in HEADER)) + row(
        cell("date", 'office:date-value="2026-03-04"'),
        cell("float", 'office:value="2"'),
        cell("percentage", 'office:value="0.11"'),
        cell("string", 'office:string-value="" calcext:value-type="error"', "#REF!"),
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="a">{rows}</table:table>',
    }
    found, problems, notices = read(zipped(parts), "t.ods")
    assert (found[2][:3], problems) == ((DAY, 2, 11), [])
    assert "D2 (#ERROR!)" in notices


@pytest.mark.parametrize(
    ("sheets", "count", "said"),
    [
        ({"Notes": [["hello"]], "Log": ROWS, "Empty": []}, 1, '"Log" is read, and not "Notes"'),
        ({"Old": [*ROWS, [DAY, 1]], "T": ROWS}, 1, '"T" is read, and not "Old"'),
        ({"2025": ROWS, "2026": ROWS}, 0, '"2025", "2026" could each be the table'),
        ({"A": [["x"]], "B": [["y"]]}, 0, "none of them is headed as it should be"),
    ],
)
def test_the_sheet_that_fits_is_read_and_the_others_are_named(read, sheets, count, said):
    rows, problems, notices = read(workbook(**sheets))
    assert len(rows) == count
    assert said in f"{problems} {notices}"


@pytest.mark.parametrize("address", ["XFD1048576", "CA1000000"])
def test_one_far_cell_is_refused_before_the_sheet_is_laid_out(read, address):
    far = f'<row><c r="{address}"><v>1</v></c></row></sheetData>'.encode()
    _, [(_, message)], _ = read(edited(workbook(ROWS), b"</sheetData>", far))
    assert "Ctrl+End" in message


def test_the_limit_holds_for_what_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(table_files, "TABLE_LIMIT", 100_000)
    shared = {
        "xl/sharedStrings.xml": b"<sst><si><t>%b</t></si></sst>" % (b"x" * 30_000),
        SHEET: b'<c t="s"><v>0</v></c>' * 4,
    }
    for bomb in (
        gzip.compress(b"\n" * 100_001),
        edited(workbook(ROWS), b"<sheetData>", b"<sheetData>" + b" " * 100_000),
        zipped(parts_of(workbook(ROWS)) | shared),
    ):
        _, [(_, message)], _ = read(bomb)
        assert "unpacked, it is over the limit" in message


def test_damage_never_raises(read):
    chance, book = random.Random(1), workbook(ROWS)
    parts = parts_of(book)

    def damaged(data):
        at = chance.randrange(len(data))
        return data[:at] + chance.choice([b"", chance.randbytes(1) + data[at + 1 :]])

    outcomes = []
    for _ in range(60):
        name = chance.choice([SHEET, "xl/styles.xml", "xl/workbook.xml"])
        outcomes += [
            read(damaged(book)),
            read(zipped(parts | {name: damaged(parts[name])})),
            read(damaged(gzip.compress(b"date,price\n2026-03-04,1\n", mtime=0))),
            read(damaged(b'[{"date": "2026-03-04", "price": 1},\n{"date": "2026-03-05"}]')),
        ]
    assert sum(bool(problems) for _, problems, _ in outcomes) > len(outcomes) / 2


@pytest.mark.parametrize(
    ("ending", "line", "cause"),
    [
        ('{\n"date": "2026-03-05"}]', 4, "no price"),
        ("7]", 4, "not a JSON object"),
        ('{\n"date": oops}]', 5, "no row from line 4 on"),
        ("", 4, "never closed"),
        ("]\n[{}]", 4, "what follows"),
    ],
)
def test_a_json_arrays_problems_carry_the_elements_line(read, ending, line, cause):
    start = '[\n{"date": "2026-03-04", "price": 1.234,\n"id": 1e3},\n'
    rows, [(found, message)], _ = read(start + ending, "t.json")
    assert rows == {2: (DAY, Fraction("1.234"), None, "1e3")}
    assert found == line
    assert cause in message


@pytest.mark.parametrize("name", TRADE_FILES)
def test_each_kind_of_trades_file_is_read_and_never_written(space, name):
    path = space.write(name, TRADE_FILES[name])
    assert "100" in space.run("trade", "list").stdout
    assert space.problems() == []
    assert "does not write" in space.refused("trade", "add", "Y", "--pnl", "1")
    assert "does not write" in space.refused("trade", "remove", "a")
    assert "does not write" in space.refused("trade", "import", BROKERS / "schwab.csv")
    assert path.read_bytes() == TRADE_FILES[name]
    assert not list(space.root.glob("*.csv"))


@pytest.mark.parametrize("plain", ["trades.csv", "Trades.tsv"])
@pytest.mark.parametrize("other", ["trades.json", "trades.csv.gz", "TRADES.xlsx"])
def test_a_plain_file_is_not_displaced(space, plain, other):
    space.write(plain, TRADES_CSV)
    space.write(other, "[]")
    report = space.report()
    assert ([trade.id for trade in report[TradesSection].all], report.problems) == (["a"], ())
    assert f"{other}: {plain} has the same name" in report.notices[0]


def test_a_packed_day_file_is_the_same_drive(space):
    path = space.days([10] * 20)
    plain = space.drive()
    space.write("days/ssd.csv.gz", gzip.compress(path.read_bytes()))
    path.unlink()
    assert repr(space.drive()).replace(".csv.gz", ".csv") == repr(plain)


def test_only_a_json_file_of_rows_makes_a_door(space):
    space.write("embeddings/config.json", '{\n"layers": [{}]\n}')
    space.write("embeddings/work.json", "[]")
    names = {door.name for door in door_specs(space.workspace(), space.report().settings)}
    assert names == {"work", "inbox"}


def test_readings_are_imported_from_a_workbook_and_from_gzip(space, tmp_path):
    rows = [["time", "serial", "total_bytes"], [date(2026, 1, 1), "A1", 2e15]]
    (tmp_path / "a.xlsx").write_bytes(workbook(Notes=[["hello"]], Log=rows))
    text = b'[{"time": "2026-01-01", "serial": "B2", "total_bytes": 5000}]'
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(text))
    said = space.run("import", tmp_path / "a.xlsx", tmp_path / "b.json.gz").output
    assert 'not "Notes"' in said
    assert {drive.serial for drive in space.report()[DrivesSection].ssds} == {"A1", "B2"}


@pytest.mark.parametrize("export", sorted(BROKERS.glob("*.csv")), ids=lambda path: path.stem)
def test_a_brokers_export_saved_as_a_workbook_gives_the_same_fills(tmp_path, export):
    rows = list(csv.reader(export.read_text("utf-8-sig").splitlines(), skipinitialspace=True))
    path = tmp_path / "export.xlsx"
    path.write_bytes(workbook(Notes=[["hello"]], Activity=rows))
    found, plain = read_export(path), read_export(export)
    assert [f._replace(place="") for f in found.fills] == [
        f._replace(place="") for f in plain.fills
    ]
    assert 'not "Notes"' in found.notices[-1]
