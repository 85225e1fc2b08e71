"""What surrounds a table's rows, and figures that only their neighbours can settle."""

import json

import pytest

from fenris.drift.tables.prices import PRICES
from fenris.drift.tables.verdicts import VERDICTS
from fenris.drives.store import day_files
from fenris.tables.table import Table
from fenris.trades.store.table import TRADES

TRADE = '{"id": "a", "realized_pnl": 5}'


def read(kind, text):
    result = kind.parse(Table.parse("t", kind.columns, text))
    return result.value, [(each.line, each.message) for each in result.problems], result.notices


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nid,realized_pnl\na,5\n```\n",
        "```\nid;realized_pnl\na;5\n```",
        "| id | realized_pnl |\n|:---|---:|\n| a | 5 |\n",
        "id,realized_pnl\na,5\nSource: my broker\n",
        "id,realized_pnl\na,5\n\nExported 2026-11-03,\n",
        f"```jsonl\n{TRADE}\n```\n",
        f"```json\n[\n{TRADE}\n]\n```\n",
        f"// mine\n{TRADE}\n",
        f"// mine\n# too\n[{TRADE}]\n",
    ],
)
def test_what_surrounds_the_rows_is_no_trade(text):
    trades, problems, notices = read(TRADES, text)
    assert ([(each.id, each.pnl) for each in trades], problems, notices) == ([("a", 5)], [], ())


def test_an_id_may_have_words_and_a_row_after_slashes_is_named():
    assert [each.id for each in read(TRADES, "id,ticker\nmy first,X\nb,\n")[0]] == ["my first", "b"]
    trades, _, [notice] = read(TRADES, f'{TRADE}\n// {{"id": "b"}}\n')
    assert len(trades) == 1
    assert notice.startswith("t:2: passed over 1 row starting with # or //")


@pytest.mark.parametrize("total", ["Total,3 GB,4.4", ",Total,4.4"])
def test_a_total_says_nothing_of_its_columns_unit(tmp_path, total):
    rows = "date,bytes_written,percent_used\n2026-01-01,1 GB,0.11\n2026-01-02,2 GB,0.12"
    (path := tmp_path / "ssd.csv").write_text(f"{rows}\n{total}\n")
    assert [row.percent_used for row in day_files.read(path).rows] == [11, 12]


@pytest.mark.parametrize(
    ("written", "shares", "refused", "notice"),
    [
        ([0.025, "2.5%", "250%", -1], [0.025, 0.025, 2.5, -1], [], None),
        ([2.5], [], [1], None),
        ([2.5, 0.4, "3%"], [0.03], [1, 2], None),
        ([0.1, 0.2, 0.3, -2.5], [0.1, 0.2, 0.3], [4], None),
        ([0.1, 0.2, 0.3, 2.5], [0.1, 0.2, 0.3, 2.5], [], "2.5 is read as 250%"),
    ],
)
def test_a_bare_return_is_a_share_only_among_shares(written, shares, refused, notice):
    given = {"date": "2026-01-01", "asset": "A", "verdict": "BUY"}
    lines = (json.dumps(given | {"actual_returns": {"7d": each}}) for each in written)
    verdicts, problems, notices = read(VERDICTS, "\n".join(lines))
    assert [each.returns["7d"] for each in verdicts] == shares
    assert [line for line, _ in problems] == refused
    assert [notice in each for each in notices] == ([True] if notice else [])


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_a_value_nested_to_any_depth_is_a_problem(opening, closing):
    for depth in range(100, 1200, 100):
        hits = opening * depth + "1" + closing * depth
        row = f'{{"date": "2026-01-01", "asset": "A", "verdict": "BUY", "hits": {hits}}}'
        verdicts, [(line, _)], _ = read(VERDICTS, row)
        assert (verdicts, line) == ((), 1)


def test_a_map_in_a_cell_may_hold_true_and_false():
    text = 'date,asset,verdict,hits\n2026-01-01,A,BUY,"{""1d"": true, ""7d"": false}"\n'
    [verdict], _, _ = read(VERDICTS, text)
    assert verdict.hits == {"1d": True, "7d": False}


@pytest.mark.parametrize("second", ["€6,", "6 EUR,", "6,EUR", "6,eur"])
def test_a_series_in_two_currencies_is_not_read(second):
    rows = ["date,ticker,close,currency", "2026-01-01,A,$5,", f"2026-01-02,A,{second}"]
    rows += ["2026-01-01,B,C$7,", "2026-01-02,B,$8,CAD", "2026-01-03,B,9,", ""]
    prices, [(line, message)], _ = read(PRICES, "\n".join(rows))
    closes = {ticker: [bar.close for bar in bars] for ticker, bars in prices.items()}
    assert (closes, line) == ({"B": [7, 8, 9]}, 3)
    assert "a price in EUR among prices in $" in message
