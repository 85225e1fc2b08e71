"""The layouts are the sites' own; the prices are generated."""

import gzip
import json
from datetime import UTC, date, datetime, time, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.times import day_of
from fenris.drift.rules.listings import Assets
from fenris.drift.rules.market import Bar
from fenris.drift.tables.prices import PRICES
from fenris.tables.table import Table
from tests.app_tables import Sqlite
from tests.support import workbook

DAYS = [date(2026, 3, 2) + timedelta(days=n) for n in range(26) if n % 7 < 5]
BARS = [Bar(day_of(day), 100.5 + n, 102 + n, 99 + n) for n, day in enumerate(DAYS)]
SYDNEY, NEW_YORK = timezone(timedelta(hours=11)), timezone(timedelta(hours=-5))


def text(header, row, order=1):
    def line(day, bar):
        opens = datetime.combine(day, time(14, 30), UTC)
        sydney = datetime.combine(day, time(10), SYDNEY)
        times = {"us": int(opens.timestamp()), "au": int(sydney.timestamp())}
        times["fx"] = datetime.combine(day - timedelta(days=1), time(17), NEW_YORK).isoformat()
        times["us_in_sydney"] = opens.astimezone(SYDNEY).isoformat()
        return row.format(d=day, c=bar.close, h=bar.high, l=bar.low, fall=300 - bar.close, **times)

    return "\n".join([*header.splitlines(), *list(map(line, DAYS, BARS))[::order], ""])


PLAIN = text("date,close,high,low", "{d},{c},{h},{l}")
FALLING = text("date,close", "{d},{fall}")
TRADINGVIEW = "time,open,high,low,close,Volume,Volume MA"
STOOQ = "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>"
BULK = text(STOOQ, "ACME.US,D,{d:%Y%m%d},000000,1,{h},{l},{c},5,0")
NASDAQ = text("Date,Close/Last,Volume,Open,High,Low", "{d:%m/%d/%Y},${c},5,$1,${h},${l}", -1)
DOWNLOAD = text(
    "Price,Close,High,Low,Open,Volume\nTicker,ACME,ACME,ACME,ACME,ACME\nDate,,,,,",
    "{d},{c},{h},{l},1,5",
)
SEVERAL = text(
    "Price,Close,Close,High,High,Low,Low\nTicker,ACME,BOLT,ACME,BOLT,ACME,BOLT\nDate,,,,,,",
    "{d},{c},{fall},{h},,{l},",
)
LONG = text("Day,Sym,Last", "{d},ACME,{c}\n{d},BOLT,{fall}")
MAP = 'columns = { date = "Day", ticker = "Sym", close = "Last" }'
FILES = {
    "ACME.csv": DOWNLOAD,
    "download.csv": DOWNLOAD.replace("\n", "\r\n"),
    "semicolons.csv": DOWNLOAD.replace(",", ";").replace(".5", ",5"),
    "several.csv": SEVERAL,
    "by ticker.csv": text(
        "Ticker,BOLT,ACME,ACME,ACME,ACME\nPrice,Close,High,Low,Close,Adj Close\nDate,,,,,",
        "{d},,{h},{l},{c},{c}",
    ),
    "no index.csv": text("Date,Close,High,Low\n,ACME,ACME,ACME", "{d},{c},{h},{l}"),
    "tickers first.csv": text("Date,ACME,ACME,ACME\n,Close,High,Low", "{d},{c},{h},{l}"),
    "reset.csv": text("Price,Date,Close,High,Low\nTicker,,ACME,ACME,ACME", "0,{d},{c},{h},{l}"),
    "acme.csv": text(
        "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits",
        "{d} 00:00:00+11:00,1,{h},{l},{c},5,0.0,0.0",
    ),
    "ACME_HistoricalData_1680608572393.csv": NASDAQ,
    "acme_us_d.csv": text("Date,Open,High,Low,Close,Volume", "{d},1,{h},{l},{c},5"),
    "acme_d (1).csv": text("Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie", "{d},1,{h},{l},{c}"),
    "acme.us.txt": BULK,
    "data.txt": BULK,
    "NASDAQ_ACME, 1D.csv": text(TRADINGVIEW, "{us},1,{h},{l},{c},5,NaN"),
    "ASX_DLY_ACME, 1D_5871b.csv": text(TRADINGVIEW, "{au},1,{h},{l},{c},5,"),
    "FX_IDC_ACME, 1D.csv": text(TRADINGVIEW, "{fx},1,{h},{l},{c},5,"),
    "BATS_ACME, 1D.csv": text(TRADINGVIEW, "{us_in_sydney},1,{h},{l},{c},5,"),
    "all.jsonl": text("", '{{"symbol":"ACME","datetime":"{d}","close":{c},"high":{h},"low":{l}}}'),
}


@pytest.fixture(autouse=True)
def verdicts(space):
    rows = [f"{day},{asset},BUY\n" for day in DAYS[:11:5] for asset in ("ACME", "BOLT")]
    space.write("verdicts.csv", "".join(["date,asset,verdict\n", *rows]))


def hits(space):
    candidates = space.json()["lift"]["candidates"]
    return {found["asset"]: (found["count"], found["hit_rate"]) for found in candidates}


def said(space):
    status = space.json()
    return [*status["notices"], *(problem["message"] for problem in status["problems"])]


def parsed(content):
    return PRICES.parse(Table("", PRICES.columns, PRICES.layout(content, PRICES.columns)))


@pytest.mark.parametrize("name", FILES)
def test_prices_as_each_site_saves_them_give_the_plain_files_bars(space, name):
    assert next(iter(parsed(FILES[name]).value.values())) == BARS
    space.write(f"prices/{name}", FILES[name])
    assert (hits(space)["ACME"], said(space)) == ((3, 1), [])


@pytest.mark.parametrize(
    ("seconds", "day"), [(999178200, "2001-08-30"), (52200, "1970-01-01"), (-34200, "1969-12-31")]
)
def test_old_unix_times_are_read(seconds, day):
    [bar] = parsed(f"time,close\n{seconds},1\n").value[None]
    assert bar.day == day_of(date.fromisoformat(day))


def test_headings_in_capitals_are_not_taken_for_tickers():
    assert parsed(text("Date,CLOSE,HIGH,LOW", "{d},{c},{h},{l}")).value == {None: BARS}


def test_a_bad_cell_of_a_download_has_its_own_line_and_costs_one_ticker_one_day():
    found = parsed(SEVERAL.replace("100.5", "oops"))
    assert [problem.line for problem in found.problems] == [4]
    assert [len(found.value[ticker]) for ticker in ("ACME", "BOLT")] == [19, 20]


@given(st.lists(st.lists(st.sampled_from(["Price", "Ticker", "Close", "Date", "", "A", "1"]))))
def test_no_header_breaks_the_reader(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(",".join, rows)))
    assert PRICES.parse(Table.read(path, PRICES.columns, PRICES.layout)).value == {}


@pytest.mark.parametrize(
    ("asset", "name", "matches"),
    [
        ("BRK.B", "brk-b_us_d", True),
        ("BRK-B", "NYSE_BRK.B, 1D", True),
        ("BTC-USD", "COINBASE_BTCUSD, 1D", True),
        ("^SPX", "^spx_d", True),
        ("BHP.AX", "ASX_DLY_BHP, 1D", True),
        ("NASDAQ:ACME", "acme.us", True),
        ("ACME", "HistoricalData_1680608572393_ACME", True),
        ("BHP.AX", "NYSE_BHP, 1D", False),
        ("BHP.AX", "BHP", False),
        ("BRK", "NYSE_BRK.B, 1D", False),
        ("ACME", "NASDAQ_ACME, 1W", False),
        ("ACME", "NASDAQ_ACME, 60", False),
        ("ACME", "acme_us_w", False),
        ("US", "acme_us_d", False),
    ],
)
def test_a_name_matches_only_that_assets_daily_prices(asset, name, matches):
    assert bool(Assets([asset]).match(name)) is matches


def test_a_file_that_matches_no_asset_is_named(space):
    path = space.write("prices/HistoricalData_1680608572393.csv", NASDAQ)
    space.write("prices/README.txt", "Where these came from.")
    space.write("prices/bolt.csv", FALLING)
    [notice] = said(space)
    assert f"matches {path}, so" in notice
    assert "none for ACME: name a file of daily prices like ACME.csv" in notice


def test_prices_can_be_gzipped_or_in_a_workbook(space):
    space.write("prices/ACME.csv.gz", gzip.compress(PLAIN.encode()))
    space.write("prices/BOLT.xlsx", workbook([row.split(",") for row in FALLING.splitlines()]))
    assert (hits(space), said(space)) == ({"ACME": (3, 1), "BOLT": (3, 0)}, [])


def test_an_assets_text_file_with_no_tickers_is_named(space):
    space.write("prices/ACME.txt", PLAIN)
    assert "ACME.txt: not read" in said(space)[0]


def test_of_two_files_for_an_asset_only_a_closer_name_counts(space):
    space.write("prices/acme_us_d.csv", PLAIN)
    space.write("prices/acme_uk_d.csv", FALLING)
    assert hits(space) == {}
    assert "neither counts" in said(space)[0]
    space.write("prices/ACME.csv", PLAIN)
    assert hits(space) == {"ACME": (3, 1)}
    assert said(space) == [
        "ACME in ACME.csv gives prices of ACME too, and is read instead; keep one"
    ]


def test_an_assets_own_file_may_call_it_otherwise_and_have_a_time_beside_its_date(space):
    content = text("time,date,symbol,close", "16:00,{d},OLD,{c}").replace("OLD", "OLDER", 4)
    space.write("prices/ACME.csv", content)
    assert (hits(space), said(space)) == ({"ACME": (3, 1)}, [])


@pytest.mark.parametrize("path", ["../market", "../market/long.csv"])
def test_prices_can_be_a_folder_or_a_long_file_anywhere(space, path):
    space.write("../market/long.csv", LONG)
    space.settings(f'[tables.prices]\npath = "{path}"\n{MAP}')
    assert (hits(space), said(space)) == ({"ACME": (3, 1), "BOLT": (3, 0)}, [])


@pytest.mark.parametrize("name", ["prices.csv", "prices/all.csv"])
@pytest.mark.parametrize("content", [SEVERAL, text("Date,ACME,BOLT", "{d},{c},{fall}")])
def test_one_file_in_the_workspace_can_hold_all_prices(space, name, content):
    space.write(name, content)
    assert hits(space) == {"ACME": (3, 1), "BOLT": (3, 0)}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_prices_can_be_a_databases_table(space, request, kind):
    db = Sqlite(space.root / "app.db") if kind == "sqlite" else request.getfixturevalue("postgres")
    rows = ", ".join(str(tuple(line.split(","))) for line in LONG.splitlines()[1:])
    db.sql("CREATE TABLE bars (day date, sym text, last numeric)")
    db.sql(f"INSERT INTO bars VALUES {rows}")
    space.settings(f'[tables.prices]\ndatabase = {json.dumps(db.url)}\ntable = "bars"\n{MAP}')
    assert (hits(space), said(space)) == ({"ACME": (3, 1), "BOLT": (3, 0)}, [])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('path = "gone"', "there is no file"),
        ('path = "nested"', "subfolders are not read"),
        ('path = "nested/us"\ncolumns.price = "Last"', "Fenris has no column"),
        ('path = "nested/us"\ncolumns.close = "Last"', "(for close)"),
        ('database = "sqlite:///gone.db"', "no SQLite file"),
    ],
)
def test_prices_that_cannot_be_read_say_why_and_leave_the_caution_untested(space, settings, cause):
    space.write("nested/us/acme.csv", PLAIN)
    space.settings(f"[tables.prices]\n{settings}")
    [message] = said(space)
    assert cause in message
    assert space.json()["lift"]["state"] == "unreadable"
