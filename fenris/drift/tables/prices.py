"""The table of daily prices, of one ticker or of many."""

import gzip
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from fenris.core import currencies, dates
from fenris.core.numbers import refuse_percentage
from fenris.core.problems import BadInput
from fenris.core.text import quoted
from fenris.core.times import day_of, moment_at
from fenris.databases.table_format import TableFormat
from fenris.drift.rules.market import Bar
from fenris.drift.tables.frames import HEADER_WITHIN, frame_of, frame_or_grid
from fenris.tables import cells
from fenris.tables.columns import Column, Near, column_under, headings
from fenris.tables.files import is_packed
from fenris.tables.spellings import plain_name, usual_spellings
from fenris.tables.table import Table

SMALLEST_PRICE = 1e-60
HEADER_SIZE = 1000  # of a plain table, in characters
# From 21:00 UTC the next day's sessions open: currencies, futures, Wellington and Sydney.
NEXT_DAY_OPENS_EARLY_BY = timedelta(hours=3)
# Sessions open on a quarter of an hour, so before 1973 too their seconds are no YYYYMMDD.
_SECONDS = re.compile(r"-?(?:\d{9,10}|\d{1,6}00)", re.ASCII)
_CELLS = re.compile(r'[,;|"\t\r\n]')

Prices = dict[str | None, list[Bar]]  # by ticker; None where the table names none


class PriceIn(float):
    """A price with a currency beside it."""

    currency: str


def _price(cell: Any, hints: cells.Hints) -> float:
    refuse_percentage(cells.text(cell))
    if (price := cells.number(cell, hints)) < SMALLEST_PRICE:
        raise BadInput(f"{quoted(cell)} is not above zero; correct it or remove the row")
    if (cell[0].isdigit() and cell[-1].isdigit()) or not (currency := currencies.split(cell)[1]):
        return price
    priced = PriceIn(price)
    priced.currency = currency
    return priced


def _session_day(cell: Any, hints: cells.Hints) -> date:
    """TradingView dates a bar by the moment that its session opens, in any time zone."""
    text = cells.text(cell)
    is_serial = dates.is_serial(text) and hints.survey(_holds_serial_dates)
    is_seconds = _SECONDS.fullmatch(text) and not is_serial
    opens: datetime = moment_at(int(text)) if is_seconds else dates.as_written(text, hints.order)
    if opens.tzinfo is None or opens.time() == time.min:
        return opens.date()
    return (opens.astimezone(UTC) + NEXT_DAY_OPENS_EARLY_BY).date()


def _holds_serial_dates(column: Iterable[str]) -> bool:
    return any(dates.is_serial(text) and not _SECONDS.fullmatch(text) for text in column)


def _split(cell: Any, hints: cells.Hints) -> float:
    """Return the new shares for each old one, from `2`, `2:1` or `2/1`. Zero means no split."""
    new, _, old = cells.text(cell).replace("/", ":").partition(":")
    return abs(cells.number(new, hints)) / (_price(old, hints) if old else 1)


def _others(kind: cells.Parser, *names: str) -> tuple[Column, ...]:
    return tuple(Column(name, kind) for name in names)


# `Close/Last` is Nasdaq's, `time` TradingView's, and the Polish headings are stooq.pl's.
_DATES = (*_others(cells.day, "datetime", "timestamp", "data"), Column("time", _session_day))
_ADJUSTED_NAMES = tuple(
    name
    for adjusted in ("adj", "adjusted")
    for close in ("close", "close_price", "closing_price", "price")
    for name in (f"{adjusted}_{close}", f"{close}_{adjusted}")
)
_ADJUSTED = Column("adj_close", _price, aliases=_ADJUSTED_NAMES, near=Near(("adjusted", "adj")))
_SPLITS = ("splits", "stock_splits", "split_ratio", "split_factor", "split_coefficient")
_CLOSES = (*_others(_price, "close_last", "zamkniecie"), _ADJUSTED)
_NEAR_CLOSE = Near(("close_price", "closing_price"), unsure=("price", "last"))
COLUMNS = (
    Column("date", cells.day, required=True, fallbacks=_DATES, near=Near(("day", "trade_date"))),
    _ADJUSTED,
    Column("split", _split, aliases=_SPLITS),
    Column("close", _price, required=True, fallbacks=_CLOSES, near=_NEAR_CLOSE),
    Column("high", _price, fallbacks=_others(_price, "najwyzszy")),
    Column("low", _price, fallbacks=_others(_price, "najnizszy")),
    Column("ticker", fallbacks=_others(cells.text, "symbol", "asset")),
    Column("currency", aliases=("ccy",), is_detail=True),
)


class _PriceRow(NamedTuple):
    bar: Bar
    adjusted_close: float | None
    split: float | None
    line: int | None


def prices(table: Table) -> Prices:
    rows = table.by("date", within="ticker")
    tickers = usual_spellings(Counter(ticker for ticker, _ in rows if ticker), plain_name)
    found: dict[str | None, dict[date, _PriceRow]] = {}
    currency_of: dict[str | None, str] = {}
    unread = set()
    for (spelt, when), row in rows.items():
        ticker, line = tickers.get(spelt), table.line_of[spelt, when]
        close, high, low = figures = row["close"], row["high"], row["low"]
        for currency in _currencies(row["currency"], figures):
            if shared := currencies.common(currency_of.get(ticker, currency), currency):
                currency_of[ticker] = shared
            elif ticker not in unread:
                unread.add(ticker)
                cause = f"a price in {currency} among prices in {currency_of[ticker]}"
                remedy = "the series is not read until all are in one currency"
                table.reject(line, f"{cause}; {remedy}")
        bar = Bar(day_of(when), float(close), high and float(high), low and float(low))
        own = _PriceRow(bar, row["adj_close"], row["split"], line)
        if found.setdefault(ticker, {}).setdefault(when, own).bar != bar:
            unread.add(ticker)
            table.reject(line, f"{ticker} has two prices on {when}; remove one to have it read")
    return {
        ticker: _adjusted(table, [by_date[when] for when in sorted(by_date)])
        for ticker, by_date in found.items()
        if ticker not in unread
    }


def _adjusted(table: Table, rows: Sequence[_PriceRow]) -> list[Bar]:
    """Return the bars on the scale of today's shares, so that a split is no fall in price."""
    if not any(row.adjusted_close for row in rows):
        return _without_splits(rows)
    bars = []
    for row in rows:
        if row.adjusted_close:
            bars.append(_scaled(row.bar, float(row.adjusted_close)))
        else:
            table.reject(row.line, "no adjusted close, which other rows have; fill it in")
    return bars


def _without_splits(rows: Sequence[_PriceRow]) -> list[Bar]:
    """Some sites list the splits beside prices that are adjusted already. So a split is undone
    only where the close fell by about its ratio."""
    if not any(row.split for row in rows):
        return [row.bar for row in rows]
    bars, shares = [rows[-1].bar], 1.0
    for later, earlier in pairwise(reversed(rows)):
        fall = math.log(earlier.bar.close / later.bar.close)
        if later.split and abs(fall - math.log(later.split)) < abs(fall):
            shares *= later.split
        bars.append(_scaled(earlier.bar, earlier.bar.close / shares))
    return bars[::-1]


def _scaled(bar: Bar, close: float) -> Bar:
    factor = close / bar.close
    return Bar(bar.day, close, bar.high and bar.high * factor, bar.low and bar.low * factor)


def _currencies(stated: str | None, figures: Iterable[float | None]) -> list[str]:
    beside = [figure.currency for figure in figures if isinstance(figure, PriceIn)]
    named = stated and currencies.named_by(stated)
    return [named, *beside] if named else beside


def names_tickers(path: Path, columns: Sequence[Column]) -> bool:
    """Whether a file starts like one with tickers in it. It costs far less than parsing."""
    try:
        if not path.is_file():
            return False
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            head = file.read(HEADER_WITHIN)
    except (OSError, EOFError, zlib.error):
        return True  # reading it will say why
    if is_packed(path, head):
        return True  # only reading it can tell
    start = head.replace(b"\0", b"").decode("utf-8-sig", "ignore")
    names = headings([column for column in columns if column.name == "ticker"])
    is_frame = frame_of(start, headings(columns)) is not None
    return is_frame or any(column_under(cell, names) for cell in _CELLS.split(start[:HEADER_SIZE]))


PRICES = TableFormat("prices", COLUMNS, prices, layout=frame_or_grid)
