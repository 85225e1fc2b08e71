import sqlite3
from contextlib import closing

import pytest

from fenris.trades.editing import remove_trade
from fenris.trades.importing import import_trades
from fenris.trades.section import TradesSection
from tests.support import ago, tree

HEADING = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
BUY = "06/01/2026,Buy,ACME,,10,$100.00,,-$1000.00"
SELL_4 = "06/05/2026,Sell,ACME,,4,$110.00,,$440.00"
SELL_6 = "06/10/2026,Sell,ACME,,6,$90.00,,$540.00"
OLDER_BUY = "05/01/2026,Buy,ACME,,10,$50.00,,-$500.00"


@pytest.fixture
def export(tmp_path):
    def write(*rows, name="export.csv"):
        (tmp_path / name).write_text(HEADING + "".join(f"{row}\n" for row in reversed(rows)))
        return tmp_path / name

    return write


@pytest.fixture(params=["file", "TEXT", "INTEGER"])
def journal(request, space):
    """A trades file, or another app's table with either kind of id."""
    if request.param != "file":
        with closing(sqlite3.connect(space.root / "app.db")) as db:
            db.execute(
                f"CREATE TABLE trades (id {request.param} PRIMARY KEY, ticker, side, qty,"
                " entry_price, entry_at, exit_price, exit_at, realized_pnl, related_rec_id,"
                " rec_influence_kind, currency)"
            )
        space.settings('[tables.trades]\ndatabase = "sqlite:///app.db"\n')
    return space


def run(space, *arguments):
    return " ".join(space.run("trade", "import", *arguments).stdout.split())


def listed(space, *keys):
    trades = space.json("trade", "list")
    trades.sort(key=lambda trade: (trade["entry_at"], trade["exit_at"] or "open", -trade["qty"]))
    return [tuple(trade[key] for key in keys) for trade in trades]


def test_importing_again_writes_nothing(journal, export):
    path = export(BUY, SELL_4, "06/06/2026,Cash Dividend,ACME,,,,,$5.00")
    shown = run(journal, path, path)
    assert "2 new trades" in shown
    assert "passed over 1 row of cash" in shown
    assert listed(journal, "qty", "pnl", "currency") == [(4, 40, "USD"), (6, None, "USD")]
    before = tree(journal.root)
    assert "0 new trades, 2 already there" in run(journal, path)
    assert {p: v for p, v in tree(journal.root).items() if p.name != "cache.db"} == {
        p: v for p, v in before.items() if p.name != "cache.db"
    }


def test_later_exports_close_a_position_and_each_part_keeps_the_users_link(journal, export):
    journal.rec("r1")
    run(journal, export(BUY))
    [(id_,)] = listed(journal, "id")
    journal.run("trade", "link", id_, "r1", "--influence", "influenced")
    assert "1 new trade, 1 updated" in run(journal, export(SELL_4))
    assert "0 new trades, 1 updated, 1 already there" in run(journal, export(SELL_4, SELL_6))
    assert listed(journal, "qty", "pnl", "related_rec_id", "rec_influence_kind") == [
        (4, 40, "r1", "influenced"),
        (6, -60, "r1", "influenced"),
    ]
    assert listed(journal, "id")[0] == (id_,)
    run(journal, export(BUY))
    assert journal.door()["value"] == -20


def test_a_table_of_uuids_with_no_currency_takes_an_import_and_its_sequel(space, postgres, export):
    postgres.sql(
        "CREATE TABLE trades (id uuid PRIMARY KEY, ticker text NOT NULL, side text NOT NULL,"
        " qty numeric NOT NULL, entry_price numeric NOT NULL, entry_at timestamptz NOT NULL,"
        " exit_price numeric, exit_at timestamptz, realized_pnl numeric, fees numeric NOT NULL)"
    )
    space.settings(f'[tables.trades]\ndatabase = "{postgres.url}"\n')
    run(space, export(BUY))
    assert "1 new trade, 1 updated" in run(space, export(BUY, SELL_4))
    assert "0 new trades, 2 already there" in run(space, export(BUY, SELL_4))
    assert postgres.sql("SELECT qty, realized_pnl FROM trades ORDER BY qty") == [(4, 40), (6, None)]


def test_a_sale_with_no_purchase_is_named_and_an_earlier_export_pairs_it(space, export):
    assert "export.csv:2: 4 ACME sold, but no export so far" in run(space, export(SELL_4))
    assert listed(space, "pnl") == []
    run(space, export(BUY))
    assert listed(space, "pnl") == [(40,), (None,)]


def test_an_earlier_export_pairs_everything_anew(journal, export):
    run(journal, export(BUY, SELL_4, SELL_6))
    before = listed(journal, "id", "qty", "pnl")
    imported = import_trades(
        journal.workspace(), journal.report()[TradesSection], [export(OLDER_BUY)]
    )
    assert listed(journal, "qty", "pnl") == [(4, 240), (6, 240), (10, None)]
    assert [trade.pnl for trade in imported.removed] == [-60]
    imported.undo()
    assert listed(journal, "id", "qty", "pnl") == before
    assert "2 already there" in run(journal, export(BUY, SELL_4, SELL_6))


def test_the_users_correction_outlasts_the_same_export(space, export):
    run(space, export(BUY, SELL_4))
    space.run("trade", "edit", listed(space, "id")[0][0], "--pnl", 39)
    run(space, export(BUY, SELL_4))
    assert listed(space, "pnl") == [(39,), (None,)]


def test_without_the_file_of_fills_no_trade_is_doubled_or_reopened(space, export):
    run(space, export(BUY, SELL_4, SELL_6))
    (space.root / "imported-fills.csv").unlink()
    run(space, export(BUY))
    assert listed(space, "pnl") == [(40,), (-60,)]


def test_a_rec_is_suggested_and_never_linked(space, export):
    space.rec("r1", body="Add to ACME on weakness.", created_at=ago(16))
    assert "r1 Rec r1" in run(space, export(BUY))
    assert listed(space, "related_rec_id", "rec_influence_kind") == [(None, None)]


def test_a_trade_that_was_logged_by_hand_is_pointed_out(space, export):
    space.run("trade", "add", "acme", "--qty", 10, "--entry-at", "2026-06-02")
    shown = run(space, export(BUY))
    assert "looks like t1" in shown
    assert "fenris trade remove t1" in shown


def log(space, *more, qty=10, entry=100, side="buy", day="2026-06-01 15:30"):
    given = "--side", side, "--qty", qty, "--entry", entry, "--entry-at", day
    return space.run("trade", "add", "acme", *given, *more).stdout.strip()


def test_the_same_trade_logged_by_hand_is_taken_over_and_follows_later_exports(journal, export):
    journal.rec("r1")
    id_ = log(journal, "--rec", "r1", "--influence", "influenced")
    before = journal.json("trade", "list")
    import_trades(
        journal.workspace(), journal.report()[TradesSection], [export(BUY, SELL_4)]
    ).undo()
    assert journal.json("trade", "list") == before
    assert "1 new trade, 1 matched to what you logged" in run(journal, export(BUY, SELL_4))
    assert "0 new trades, 1 updated, 1 already there" in run(journal, export(BUY, SELL_4, SELL_6))
    assert listed(journal, "id")[0] == (id_,)
    assert listed(journal, "qty", "pnl", "related_rec_id", "rec_influence_kind") == [
        (4, 40, "r1", "influenced"),
        (6, -60, "r1", "influenced"),
    ]


@pytest.mark.parametrize(
    "other", [{"qty": 9}, {"entry": 101}, {"side": "sell"}, {"day": "2026-06-02"}]
)
def test_a_trade_that_differs_in_one_thing_is_left_alone(space, export, other):
    log(space, **other)
    [before] = space.json("trade", "list")
    assert "1 new trade" in run(space, export(BUY))
    assert before in space.json("trade", "list")


def test_one_logged_trade_stands_for_only_one_of_two_equal_fills(space, export):
    log(space)
    assert "1 new trade, 1 matched" in run(space, export(BUY, BUY))


def test_the_users_exit_stays_until_an_export_has_the_sale(journal, export):
    log(journal, "--exit", 120)
    assert "looks like" in run(journal, export(BUY, SELL_4), "--dry-run")
    assert "stays as it is" in run(journal, export(BUY))
    assert "1 already there" in run(journal, export(BUY))
    assert listed(journal, "pnl") == [(200,)]
    run(journal, export(SELL_4, SELL_6))
    assert listed(journal, "pnl") == [(40,), (-60,)]


def test_a_removed_trade_stays_out_even_when_sold_until_it_is_asked_for(journal, export):
    run(journal, export(BUY))
    journal.run("trade", "remove", listed(journal, "id")[0][0])
    assert "0 new trades, 1 left out" in run(journal, export(BUY))
    run(journal, export(SELL_4))
    assert "0 new trades, 2 left out" in run(journal, export(BUY, SELL_4, SELL_6))
    assert listed(journal, "id") == []
    assert "2 new trades" in run(journal, export(BUY), "--restore")


def test_a_removal_that_is_undone_leaves_the_trade_to_later_exports(journal, export):
    run(journal, export(BUY))
    report = journal.report()
    remove_trade(journal.workspace(), report[TradesSection], report[TradesSection].all[0]).undo()
    assert "1 new trade, 1 updated" in run(journal, export(SELL_4))


@pytest.mark.parametrize("is_linked", [True, False])
def test_an_emptied_row_stays_if_the_user_linked_or_logged_it(space, export, is_linked):
    space.rec("r1")
    if not is_linked:
        log(space, qty=6)
    run(space, export(BUY, SELL_4, SELL_6))
    id_ = listed(space, "id")[1][0]
    if is_linked:
        space.run("trade", "link", id_, "r1")
    assert "1 emptied" in run(space, export(OLDER_BUY))
    assert (id_, 0) in listed(space, "id", "qty")


def test_a_dry_run_and_a_refusal_write_nothing(space, export):
    assert "1 new trade" in run(space, export(BUY), "--dry-run")
    broken = export("06/05/2026,Sell,ACME,,four,$110.00,,$440.00", name="broken.csv")
    assert "broken.csv:2: qty" in space.refused("trade", "import", export(BUY), broken)
    assert list(space.root.glob("*.csv")) == []
