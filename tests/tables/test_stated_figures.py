"""Every figure that a file states counts, and none counts twice."""

from datetime import timedelta

import pytest

from fenris.drift.section import MODEL, DriftSection
from fenris.drift.tables.prices import COLUMNS, prices
from fenris.tables.table import Table
from tests.support import NOW, ago

PRICED = "id,ticker,side,qty,entry_price,exit_price"


def results(space, headings, *rows):
    lines = (f"{number},ACME,buy,{row}\n" for number, row in enumerate(rows, 1))
    space.write("trades.csv", f"{PRICED},{headings}\n" + "".join(lines))
    return {trade["id"]: trade["pnl"] for trade in space.json("trade", "list")}


@pytest.mark.parametrize(
    ("headings", "cells", "pnl"),
    [
        ("commission,fees", "12,1", 87),
        ("Entry fee,Exit fee,SEC Fees,Stamp duty", "1,2,0.5,4", 92.5),
        ("Commission,Commission", "1,2", 97),
        ("commission,fees", "-12,(1)", 87),
        ("commission,fees", "12,n/a", 88),
        ("commission,fees", ",1", 99),
        ("commission,fees,Total fees", "12,1,13", 87),
        ("commission,fees,total_fees", "12,1,", 87),
        ("fees,Total Commission", "5,12", 83),
        ("Commission,Fees,Fees & Comm", "12,1,13", 87),
        ("commission,ECN fee", "5,-2", 97),
        ("Net Fees,Commission cost", "2,3", 95),
        ("fees,fee_date,Fees paid?,Broker Fee Account", "5,2026-03-04,yes,Main", 95),
        ("Fees (USD),IBCommission", "1,2", 97),
        ("fees,Fee %,Fee type,Cost incl. fees,feedback", "1,0.1,flat,1001,7", 99),
    ],
)
def test_all_fee_columns_add_up(space, headings, cells, pnl):
    assert results(space, headings, f"10,100,110,{cells}") == {"1": pnl}
    assert space.problems() == []


def test_fee_keys_add_up_in_json(space):
    prices = '"side": "buy", "qty": 10, "entry_price": 100, "exit_price": 110'
    rows = f'{{"id": 1, {prices}, "fees": 1}}\n{{"id": 2, {prices}, "commission": 12, "fees": 1}}\n'
    space.write("trades.jsonl", rows)
    assert sorted(trade["pnl"] for trade in space.json("trade", "list")) == [87, 99]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("currency,commission,fees", "USD,€12,$1"),
        ("currency,Commission (EUR)", "USD,12"),
        ("currency,fees,fee_currency", "USD,12,EUR"),
        ("fees,fee_currency", "0.01,BNB"),
        ("commission,fees", "twelve,1"),
    ],
)
def test_a_fee_that_cannot_be_counted_leaves_no_figure(space, headings, cells):
    assert results(space, headings, f"10,100,110,{cells}") == {}
    assert [line for _, line, _ in space.problems()] == [2]


def test_edited_fees_replace_all_of_their_columns(space):
    results(space, "commission,fees", "10,100,110,12,1")
    space.run("trade", "edit", "1", "--fees", "5")
    assert space.json("trade", "list")[0]["pnl"] == 95


@pytest.mark.parametrize(
    ("headings", "row", "pnl"),
    [
        ("P&L", "2,2.00,3.50,300", 300),
        ("Profit (USD)", "2,2.00,3.50,300", 300),
        ("Realized Gain/Loss", "2,2.00,3.50,300", 300),
        ("Profit and Loss", "2,2.00,3.50,300", 300),
        ("fees,Gross P&L", "2,2.00,3.50,4,300", 296),
        ("Gross P&L", "2,2.00,,300", None),
        ("P&L,Net P&L", "2,2.00,3.50,300,298", 298),
        ("P&L", "2,2.00,3.50,", 3),
        ("P&L", "2,2.00,0,-400", -400),
        ("P&L,fees", "10,100,110,100,1", 99),  # it is just the move in price
        ("Net P&L,fees", "10,100,110,100,1", 100),
        ("P&L", "10,100,,40", None),  # the gain so far
        ("P&L,exit_at", "10,100,,40,2026-06-01", 40),
        ("Realized P&L", "10,100,,40", 40),
    ],
)
def test_a_stated_result_beats_the_prices(space, headings, row, pnl):
    assert results(space, headings, row) == {"1": pnl}


@pytest.mark.parametrize("heading", ["P&L", "Gross P&L"])
@pytest.mark.parametrize(("closing", "pnl"), [(("--exit", "110"), 100), (("--pnl", "7"), 7)])
def test_closing_a_trade_replaces_its_gain_so_far(space, heading, closing, pnl):
    results(space, heading, "10,100,,40")
    space.run("trade", "close", "1", *closing)
    assert space.json("trade", "list")[0]["pnl"] == pnl


@pytest.mark.parametrize(("second", "counted"), [("North", [100]), ("South", [])])
def test_rows_that_share_an_id_must_agree_in_every_cell(space, second, counted):
    rows = (f"8841,ACME,buy,10,100,110,{broker}\n" for broker in ("North", second))
    space.write("trades.csv", f"{PRICED},broker\n" + "".join(rows))
    assert [trade["pnl"] for trade in space.json("trade", "list")] == counted
    assert [line for _, line, _ in space.problems()] == ([] if counted else [3])


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("exit_at", "2026-06-01 10:00 EDT"),
        ("exit_at", "2026-06-01 10:00 America/New_York"),
        ("exit_at", "2026-06-01T16:00+02:00[Europe/Berlin]"),
        ("exit_at,timezone", "2026-06-01 10:00,America/New_York"),
        ("exit_at,timezone", "2026-06-01T14:00Z,America/New_York"),
        ("exit_at,utc_offset", "2026-06-01 19:30,+05:30"),
        ("Exit date (ET)", "2026-06-01 10:00 AM"),
        ("exit_at_utc", "2026-06-01 14:00"),
        ("Exit date,Exit time (UTC+2)", "2026-06-01,16:00"),
    ],
)
def test_a_stated_time_zone_is_used_and_a_written_time_keeps_its_moment(space, headings, cells):
    results(space, headings, f"10,100,110,{cells}")
    assert space.json("trade", "list")[0]["exit_at"] == "2026-06-01T14:00:00Z"
    space.run("trade", "edit", "1", "--exit-at", "2026-06-02T09:00Z")
    assert space.json("trade", "list")[0]["exit_at"] == "2026-06-02T09:00:00Z"


def test_a_zone_that_could_be_several_gives_no_time(space):
    results(space, "exit_at", "10,100,110,2026-06-01 10:00 CST")
    assert space.json("trade", "list")[0]["exit_at"] is None
    assert "several time zones" in space.report().notices[0]


def models(space, *names):
    """The models that 60 rows of the first names and 20 of the second come to."""
    usual, other = names
    rows = [f"{other},110,100,{ago(days).date()}\n" for days in range(1, 21)]
    rows += [f"{usual},101,100,{ago(days).date()}\n" for days in range(40, 100)]
    header = "ticker,horizon,model,predicted,actual,evaluated_at\n"
    space.write("predictions.csv", header + "".join(rows))
    found = space.report()[DriftSection][MODEL].models
    return [(str(model.key), model.state) for model in found]


@pytest.mark.parametrize(
    "other", ["acme,5,base", "ACME,5.0,base", "ACME,05,Base.", "ＡＣＭＥ,5,base"]
)
def test_spellings_of_a_name_are_one_series(space, other):
    assert models(space, "ACME,5,base", other) == [("ACME 5 base", "drifting")]


@pytest.mark.parametrize("names", [("A,1m,x", "A,1M,x"), ("A,5,1.1", "A,5,1.10")])
def test_names_that_only_look_alike_stay_apart(space, names):
    assert len(models(space, *names)) == 2


def closes(space, header, row):
    """A price that rises steadily from 100, of a share that is split in two on the 20th day."""
    lines = [header]
    for day in range(40):
        date, adjusted = (NOW - timedelta(days=60 - day)).date(), 100 + day
        close, split = adjusted * (2 if day < 20 else 1), 2 if day == 20 else 0
        lines.append(row.format(date=date, adjusted=adjusted, close=close, split=split))
    path = space.write("prices/ACME.csv", "\n".join(lines) + "\n")
    (bars,) = prices(Table.read(path, COLUMNS)).values()
    return bars


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,High,Close,Adj Close", "{date},{close},{close},{adjusted}"),
        ("timestamp,high,close,adjusted_close", "{date},{close},{close},{adjusted}"),
        ("date,high,close,Adjusted", "{date},{close},{close},{adjusted}"),
        ("date,high,close,splitFactor", "{date},{close},{close},{split}"),
        ("date,high,close,split", "{date},{close},{close},{split}:1"),
        ("Date,High,Close,Stock Splits", "{date},{adjusted},{adjusted},{split}"),
        ("Date,High,Adj Close", "{date},{adjusted},{adjusted}"),
    ],
)
def test_a_split_is_no_fall_in_price(space, header, row):
    bars = closes(space, header, row)
    assert [bar.close for bar in bars] == [bar.high for bar in bars] == list(range(100, 140))


COPIES = [
    "{} (laptop's conflicted copy 2026-06-02){}",
    "{} (conflicted copy 2026-06-02 101010){}",
    "{}.sync-conflict-20260602-101010-ABCDEF2{}",
    "{}_conflict-20260602-101010{}",
    "{} (SFConflict me 2026-06-02-10-10-10){}",
    "{}-DESKTOP-A1B2C3D{}",
]


@pytest.mark.parametrize("pattern", COPIES)
def test_a_conflict_copy_is_a_problem_and_never_a_second_rec_or_drive(space, pattern):
    space.days([50] * 20)
    space.write("trades.csv", f"{PRICED}\n1,A,buy,1,10,20\n")
    space.write("recs/home/plan.md", "---\nstatus: open\n---\n")
    copies = []
    for name in ("days/ssd.csv", "trades.csv", "recs/home/plan.md"):
        path = space.root / name
        copies.append(path.with_name(pattern.format(path.stem, path.suffix)))
        copies[-1].write_bytes(path.read_bytes())
    assert (len(space.json()["drives"]), space.door()["open"]) == (1, 1)
    assert {name for name, _, _ in space.problems()} == {copy.name for copy in copies}


def test_a_conflict_copy_with_another_id_or_of_a_door_does_not_count(space):
    text = space.rec("a").read_text()
    space.write("recs/home/a (conflicted copy 2026-06-02).md", text.replace("id: a", "id: b"))
    space.write("recs/home (conflicted copy 2026-06-02)/a.md", text)
    assert [rec["id"] for rec in space.json("rec", "list")] == ["a"]
    assert ["conflict copy" in message for _, _, message in space.problems()] == [True, True]


def test_a_conflict_copy_beside_a_table_elsewhere_is_a_problem(space, tmp_path):
    for name in ("book.csv", "book (conflicted copy).csv", "other (conflicted copy).csv"):
        (tmp_path / name).write_text(f"{PRICED}\n1,A,buy,1,10,20\n")
    space.settings(f'[tables.trades]\npath = "{tmp_path}/book.csv"')
    assert [name for name, _, _ in space.problems()] == ["book (conflicted copy).csv"]


def test_a_name_that_only_speaks_of_a_conflict_is_a_rec(space):
    for name in ("merge", "merge-conflict", "merge (conflict of interest)"):
        space.write(f"recs/home/{name}.md", "---\nstatus: open\n---\n")
    assert (space.door()["open"], space.problems()) == (3, [])
