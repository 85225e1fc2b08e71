"""These tests open a workspace into which release 0.2.0 imported brokers' exports."""

import shutil
from pathlib import Path

import pytest

from fenris.trades.importing import import_trades
from fenris.trades.section import TradesSection
from tests.support import Space

STORED = Path(__file__).parents[1] / "stored" / "imports-0.2.0"
EXPORTS = sorted((STORED / "exports").iterdir())
KEYS = "ticker", "qty", "pnl", "related_rec_id"


@pytest.fixture
def stored(tmp_path):
    return Space(shutil.copytree(STORED, tmp_path / "workspace"))


def listed(space, *tickers):
    trades = [t for t in space.json("trade", "list") if not tickers or t["ticker"] in tickers]
    trades.sort(key=lambda trade: (trade["ticker"], trade["entry_at"], trade["pnl"] is None))
    return [tuple(trade[key] for key in KEYS) for trade in trades]


@pytest.mark.parametrize("batches", [[EXPORTS], [[path] for path in reversed(EXPORTS)]])
def test_the_same_exports_correct_the_trades_and_keep_links_and_removals(stored, batches):
    for paths in batches:
        stored.run("trade", "import", *paths)
    assert listed(stored) == [
        ("ACME", 10, 100, None),
        ("ACME", 10, 100, None),
        ("CHIP", 40, 199.96, "r1"),
        ("DUNE", 2, None, None),
        ("DUNE", 10, None, None),
        ("DUNE", 5, -50, None),
        ("DUNE", 5, None, None),
        ("PINE", 10, 94, "r1"),
        ("SOL", 100, None, "r1"),
        ("SOL", 5, -20, None),
        ("VOLT", 10, None, "r1"),
    ]
    shown = stored.run("trade", "import", *EXPORTS).stdout
    assert "0 new trades, 11 already there, 1 left out" in shown


def test_a_newer_export_closes_what_was_imported_with_no_account_or_isin(stored):
    others = listed(stored, "ACME", "CHIP", "PINE", "SOL")
    heading = (STORED / "exports/trading212.csv").read_text().splitlines()[0]
    sale = "Market sell,2026-06-01 15:00:00,US0000000088,VOLT,10,30,USD,2,50,EUR,150,EUR"
    schwab = "Date,Action,Symbol,Quantity,Price,Fees & Comm,Amount\n06/01/2026,Sell,GONE,1,6,,6\n"
    paths = (
        stored.write("in/t.csv", f"{heading}\n{sale}\n"),
        stored.write("in/A_XXX001.csv", schwab),
    )
    stored.run("trade", "import", *paths)
    assert listed(stored, "VOLT", "GONE") == [("VOLT", 10, 50, "r1")]
    assert listed(stored, "ACME", "CHIP", "PINE", "SOL") == others


def test_a_ticker_that_the_broker_has_renamed_is_not_imported_twice(stored):
    renamed = (STORED / "exports/trading212.csv").read_text().replace("VOLT", "AMPS")
    sale = "Market sell,2026-06-01 15:00:00,US0000000088,AMPS,10,30,USD,2,50,EUR,150,EUR\n"
    stored.run("trade", "import", stored.write("in/t.csv", renamed + sale))
    assert listed(stored, "VOLT", "AMPS") == [("VOLT", 10, 50, "r1")]


def test_undoing_the_first_import_gives_back_both_files(stored):
    import_trades(stored.workspace(), stored.report()[TradesSection], EXPORTS).undo()
    for name in ("imported-fills.csv", "trades.csv"):
        assert (stored.root / name).read_bytes() == (STORED / name).read_bytes()
