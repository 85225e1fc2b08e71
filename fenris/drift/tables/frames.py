"""Prices as pandas saves yfinance's download: a row of fields and a row of tickers on top, and a
column for each pair. They are read as one record for each date and ticker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fenris.core.problems import BadInput
from fenris.core.text import word
from fenris.tables.cells import is_blank
from fenris.tables.columns import Column, column_under, headings
from fenris.tables.grids import DELIMITERS, CellGrid, Record, lines_of, parse_grid, split
from fenris.tables.matching import ColumnHeading, Matcher
from fenris.tables.table import grid_of

HEADER_WITHIN = 1_000_000  # characters
DATE_HEADINGS = ("date", "datetime")
FIELD_LABELS = ("price", "", *DATE_HEADINGS)
_TICKER = re.compile(r"[A-Z0-9^][A-Z0-9.=-]*")
_LINE_END = re.compile(r"\r\n?|\n")


class Frame(NamedTuple):
    fields: list[str]
    tickers: list[str]
    delimiter: str
    header_lines: int = 2


def frame_or_grid(text: str, columns: Sequence[Column]) -> CellGrid:
    names = headings(columns)
    frame = frame_of(text, names)
    return _long_grid(text, frame, names) if frame else grid_of(text, columns)


def frame_of(text: str, names: Mapping[str, str]) -> Frame | None:
    lines = _LINE_END.split(text[:HEADER_WITHIN], maxsplit=2)[:2]
    for delimiter in DELIMITERS:
        rows = [[cell.strip() for cell in split(line, delimiter)] for line in lines]
        # With group_by="ticker", the tickers come first.
        for fields, tickers in zip(rows, reversed(rows), strict=True):
            if len(fields) != len(tickers) or not any(column_under(f, names) for f in fields[1:]):
                continue
            if word(fields[0]) in FIELD_LABELS and _are_tickers(tickers, fields):
                return Frame(fields, tickers, delimiter)
        if _is_of_closes(rows[0], names):
            return Frame(["date"] + ["close"] * (len(rows[0]) - 1), rows[0], delimiter, 1)
    return None


def _are_tickers(row: Sequence[str], fields: Sequence[str]) -> bool:
    """With no index, the row has no label; then only its letters tell it from a row of prices."""
    label, *tickers = row
    if word(label) == "ticker":
        return True
    is_unlabelled = {word(label), word(fields[0])} == {"", "date"}
    return is_unlabelled and all(any(map(str.isalpha, ticker)) for ticker in tickers)


def _is_of_closes(header: Sequence[str], names: Mapping[str, str]) -> bool:
    """As `download(...)["Close"]` is saved: `Date`, and then nothing but several tickers."""
    tickers = header[1:]
    if header[:1] != ["Date"] or len(tickers) <= 1 or "close" not in names:
        return False
    has_close = any(column_under(ticker, names) == "close" for ticker in tickers)
    return not has_close and all(map(_TICKER.fullmatch, tickers))


def _long_grid(text: str, frame: Frame, names: Mapping[str, str]) -> CellGrid:
    places = [f"c{at}" for at in range(len(frame.fields))]
    dated = (at for at, field in enumerate(frame.fields) if word(field) in DATE_HEADINGS)
    date_place = places[next(dated, 0)]
    by_ticker: dict[str, dict[str, str]] = {}
    for place, field, ticker in zip(places, frame.fields, frame.tickers, strict=True):
        if place != date_place and (name := column_under(field, names)):
            by_ticker.setdefault(ticker, {})[name] = place
    # One plain header in place of those, and the lines keep their numbers.
    header = frame.delimiter.join(places) + "\n" * frame.header_lines
    plain = "".join([header, *lines_of(text)[frame.header_lines :]])
    wide = parse_grid(plain, Matcher((), {place: place for place in places}))

    def records() -> Iterator[Record]:
        for line, record in wide.records():
            if isinstance(record, BadInput):
                yield line, record
                continue
            for ticker, own in by_ticker.items():
                figures = {name: record[place] for name, place in own.items()}
                # All are blank in the row that says `Date`, and where this ticker did not trade.
                if not all(map(is_blank, figures.values())):
                    yield line, {"date": record[date_place], "ticker": ticker, **figures}

    found = {name for own in by_ticker.values() for name in own}
    fields = dict.fromkeys(field for field in frame.fields[1:] if word(field) not in DATE_HEADINGS)
    named = [ColumnHeading(field, column_under(field, names)) for field in fields]
    taken = [ColumnHeading("date", "date"), ColumnHeading("ticker", "ticker"), *named]
    return CellGrid(records, {"date", "ticker", *found}, wide.header, taken, wide.passed_over)
