"""Every column and row of a table is used, or is named with the reason."""

import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.figures import GB
from fenris.drift.tables import predictions, verdicts
from fenris.drives.store import day_files
from fenris.tables.accounts import RowReason
from fenris.tables.columns import mapped
from fenris.tables.table import Table
from fenris.trades.store import fills
from fenris.trades.store.table import TRADE_COLUMNS, trades
from tests.support import NO_SAMPLING

HEADER = "id,ticker,related_rec_id,realized_pnl\n"
PRICED = "id,side,qty,entry_price,exit_price"


def read(text, columns=TRADE_COLUMNS):
    table = Table.parse("trades.csv", columns, text)
    return {trade.id: trade.pnl for trade in trades(table)}, table


def said(table):
    return " ".join((*map(str, table.problems), *table.notices))


@pytest.mark.parametrize(
    "text",
    [
        "id,Realized P&L\nt1,95\n",
        "Trade ID;PnL;notes\nt1;95;x\n",
        "id,P/L ($)\nt1,95\n",
        f"{PRICED},fee\nt1,buy,10,100,110,5\n",
        '{"id": "t1", "pnl": 95}\n',
        # A known heading is never displaced.
        "id,pnl,realized_pnl\nt1,oops,95\n",
    ],
)
def test_a_heading_near_a_known_one_is_taken_where_it_is_sure(text):
    found, table = read(text)
    assert (found, said(table)) == ({"t1": 95}, "")


def test_a_json_key_means_the_same_on_every_line():
    found, _ = read('{"id": "a", "pnl": 1}\n{"id": "b", "pnl": 2, "realized_pnl": 3}\n')
    assert found == {"a": None, "b": 3}


@pytest.mark.parametrize(
    "heading", ["realizd_pnl", "Realized PnL %", "P&L %", "pnl_pips", "result"]
)
def test_a_heading_that_is_not_sure_is_named_and_not_read(heading):
    found, table = read(f"id,{heading}\nt1,5\n")
    assert (found, table.problems) == ({"t1": None}, ())
    assert "is not read; if it is realized_pnl, rename it so" in said(table)


def test_a_missing_column_names_the_heading_that_looks_like_it():
    table = Table.parse("x", day_files.COLUMNS, "date,bytes_writen\n2026-03-04,5 GB\n")
    assert not list(table)
    assert '"bytes_writen" is not read; if it is bytes_written' in said(table)


def test_a_heading_from_the_settings_admits_no_near_one():
    columns = mapped(TRADE_COLUMNS, {"realized_pnl": "net"})
    assert read("id,pnl,net\nt1,1,2\n", columns)[0] == {"t1": 2}


def test_a_bad_cell_under_a_near_heading_does_not_cost_its_row():
    found, table = read("id,realized_pnl,direction\nt1,5,north\n")
    assert (found, table.problems) == ({"t1": 5}, ())
    assert "count without their side" in said(table)


@pytest.mark.parametrize("heading", ["Written (GB)", "GB written", "bytes_written_gb"])
def test_a_unit_in_the_heading_is_that_of_its_cells(heading):
    text = f"Date,{heading},Percentage Used\n2026-03-04,13.2,11\n2026-03-05,500 MB,11\n"
    rows = [row for _, row in Table.parse("x", day_files.COLUMNS, text)]
    assert [row["bytes_written"] / GB for row in rows] == [13.2, 0.5]
    assert rows[0]["percent_used"] == 11


@pytest.mark.parametrize(
    "text",
    [
        "id,Entry Date,Entry Time\nt1,2026-03-04,14:30\n",
        "id,entry_time,entry_date\nt1,2:30 PM,4 Mar 2026\n",
        "id,entry_time\nt1,2026-03-04 14:30\n",
        '{"id": "t1", "entry_date": "2026-03-04", "entry_time": "14:30"}',
    ],
)
def test_a_date_and_its_time_of_day_are_joined(text):
    [trade] = trades(Table.parse("x", TRADE_COLUMNS, text))
    assert trade.entry_at.isoformat() == "2026-03-04T14:30:00+00:00"


def test_readings_with_a_column_of_times_are_imported_once_each(space):
    rows = "".join(f"2026-03-04,{hour}:00,S1,{hour}\n" for hour in (10, 11, 11))
    path = space.write("in.csv", f"Date,Time,Serial,Total (TB)\n{rows}")
    ran = space.run("import", path)
    assert "2 readings" in ran.stdout
    assert "1 row repeating an earlier one" in ran.stdout + ran.stderr


@pytest.mark.parametrize(
    "row", ["Total,,,5", "SUBTOTAL:,,,5", ",Sum,,5", "X Total,,,5", "Grand Total,1 trade,,=D2"]
)
def test_a_total_is_no_record(row):
    found, table = read(f"{HEADER}t1,SUM,r1,5\n{row}\n")
    assert (found, said(table)) == ({"t1": 5}, "")
    assert table.account[2:] == (1, ((RowReason.TOTAL, 1),))


def test_a_ticker_named_sum_is_no_total():
    text = "asset,date,verdict\nSUM,2026-03-04,buy\nSUM,soon,buy\nTotal,,2\n"
    table = Table.parse("x", verdicts.VERDICT_COLUMNS, text)
    assert len(verdicts.verdicts(table)) == 1
    assert [problem.line for problem in table.problems] == [3]


@pytest.mark.parametrize(
    "text",
    [
        "id,realized_pnl\nt1,1,234.50\n",
        "id,realized_pnl,notes\nt1,1,234.50\n",
        "id,realized_pnl,notes\nt1,-$1,234.50,\n",
        "id,realized_pnl,notes\nt1,12,5\n",
        "id,realized_pnl,\nt1,1,234\n",
        "id,realized_pnl,broker\nt1,1,234.50\n",
        "id,realized_pnl,exit_at\nt1,1,234.50\n",
        "id,realized_pnl,fees\nt1,1,234.50,\n",
        "id,realized_pnl,fees\nt1,1,000\n",
        f"{PRICED},notes\nt1,buy,5,1,234.50,1300\n",
    ],
)
def test_a_number_that_a_comma_splits_is_a_problem(text):
    found, table = read(text)
    assert not found
    assert "falls into two cells" in table.problems[0].message


@pytest.mark.parametrize(
    "text",
    [
        f"{PRICED}\nt1,buy,1,234.50,235.50\n",
        f"{PRICED},\nt1,buy,1,234.50,235.50,\n",
        f"{PRICED}\nt1,buy,1,234.50,235.50,\nt2,buy,1,20,21,\n",
        "id,realized_pnl,account\nt1,1,401\nt2,1.0,7\n",
        "id,realized_pnl,account\nt1,1,401\nt2,1,401\nt3,1,402\n",
    ],
)
def test_two_numbers_side_by_side_stay_two(text):
    found, table = read(text)
    assert (set(found.values()), said(table)) == ({1}, "")


def test_identical_rows_count_once_unless_any_cell_tells_them_apart():
    header = "ticker,horizon,model,predicted,actual,evaluated_at,run\n"
    rows = "".join(f"X,5,m,1,2,2026-03-04,{run}\n" for run in "aaba")
    table = Table.parse("p.csv", predictions.COLUMNS, header + rows)
    [series] = predictions.predictions(table).series
    assert len(series.at) == 2
    assert "p.csv:3: passed over 2 rows repeating an earlier one" in said(table)
    line = json.dumps({"date": "2026-03-04", "asset": "X", "verdict": "buy", "hits": {"7d": True}})
    assert len(verdicts.verdicts(Table.parse("", verdicts.VERDICT_COLUMNS, f"{line}\n" * 2))) == 1


def test_two_equal_fills_are_both_real(space):
    row = "b,X,2026-03-04,open,1,2,0,-2\n"
    path = space.write("f.csv", "broker,ticker,at,effect,qty,price,fees,cash\n" + row * 2)
    assert len(fills.load(path).fills) == 2


@pytest.mark.parametrize(
    ("text", "ids", "message"),
    [
        (f"{HEADER}# 1,X,r1,5\n#2,X,r1,5\n# so far, so good\n", ["# 1", "#2"], ""),
        (f"{HEADER}# t1,X,r1,5\n", [], ":2: passed over 1 row starting with # or //"),
        ('{"id": "a"}\n# {"id": "b"}\n', ["a"], ":2: passed over 1 row starting with # or //"),
        (f"{HEADER.strip()},notes\nt1,X,r1,5,{'x' * 200_000}\n", ["t1"], ""),
        (f"t1,X,r1,5\n{HEADER}t2,X,r1,5\n", ["t2"], ":1: passed over 1 row above the header"),
        (f"Account,12345\nMy trades,,,\n{HEADER}t2,X,r1,5\n", ["t2"], ""),
        (f"{HEADER}t1,X,r1,5\nid,fees\nt2,5\n{HEADER}t3,X,r1,5\n", ["t1", "t3"], ":3: a second"),
        (f"{HEADER}t1,X,r1,5\n\nSummary\nName,Value\nWins,3\n", ["t1"], ":5: a second table"),
        (f"{HEADER}t1,X,r1,5\n\nt2,X,,\n", ["t1", "t2"], ""),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_no_row_vanishes(text, ids, message):
    found, table = read(text)
    assert list(found) == ids
    assert message in said(table) if message else not said(table)


ROWS = ("t1,X,r1,5", "t1,X,r1,6", "t2,X,,", "t3,X,r1,1,234", "Total,,,5", "# t4,X,,1", "# a note")


@given(st.lists(st.sampled_from((*ROWS, HEADER.strip(), "id,fees", "Notes", ""))))
def test_the_account_adds_up_to_the_rows_of_the_file(rows):
    found, table = read(HEADER + "".join(f"{row}\n" for row in rows))
    assert table.account.counted == len(found)
    assert len(found) + sum(dict(table.account.passed_over).values()) == len([*filter(None, rows)])


def test_doctor_says_what_became_of_each_column_and_row(space):
    space.write("trades.csv", "id,Realized P&L,notes\nt1,5,x\nt2,lots\n,1\nTotal,5\n")
    space.write("days/ssd.csv", "date,Written (GB)\n2026-03-04,13.2\n")
    space.write("verdicts.csv", "date,asset,verdict\n2026-03-04,X,buy\n")
    space.write("prices/X.csv", "Date,Close,Volume\n2026-03-04,5,4\n")
    out = " ".join(space.run("doctor").stdout.split())
    for expected in (
        "trades.csv: 2 rows counted; passed over 1 of totals, 1 with a problem",
        'read: id, "Realized P&L" as realized_pnl not read: "notes"',
        'days/ssd.csv: 1 row counted read: date, "Written (GB)" as bytes_written',
        'prices/X.csv: 1 row counted read: "Date" as date, "Close" as close not read: "Volume"',
    ):
        assert expected in out


def close_one(space):
    space.run("trade", "close", "t1", "--pnl", "7", "--exit-at", "2026-03-04T14:30Z")


def test_a_file_is_written_under_the_headings_that_were_read(space):
    path = space.write("trades.csv", "id,pnl,exit_date,exit_time\nt1,,,\n")
    close_one(space)
    assert path.read_text() == "id,pnl,exit_date,exit_time\nt1,7,2026-03-04,14:30:00\n"


def test_json_lines_are_written_under_the_keys_that_were_read(space):
    path = space.write("trades.jsonl", '{"id": "t1"}\n{"id": "t2", "pnl": 1}\n')
    close_one(space)
    assert json.loads(path.read_text().splitlines()[0])["pnl"] == 7


def test_a_column_that_is_added_leaves_the_old_ones_read(space):
    space.write("trades.csv", "id,side,qty,entry_price,pnl\nt1,buy,1,10,\nt2,,,,5\n")
    space.run("trade", "close", "t1", "--exit", "12")
    assert sorted(trade["pnl"] for trade in space.json("trade", "list")) == [2, 5]


def test_an_apps_table_is_written_and_accounted_for_as_it_is_read(space):
    db = sqlite3.connect(space.root / "app.db", isolation_level=None)
    db.execute("CREATE TABLE trades (id text, pnl real, exit_date text, exit_time text, tag text)")
    db.execute("INSERT INTO trades (id) VALUES ('t1')")
    space.settings(f'{NO_SAMPLING}[tables.trades]\ndatabase = "sqlite:///app.db"\n')
    close_one(space)
    rows = db.execute("SELECT * FROM trades").fetchall()
    db.close()
    assert rows == [("t1", 7, "2026-03-04", "14:30:00", None)]
    out = " ".join(space.run("doctor").stdout.split())
    assert 'table trades: 1 row counted read: id, "pnl" as realized_pnl' in out
    assert 'as time of exit_at not read: "tag"' in out
