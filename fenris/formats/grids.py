"""A file as lines of cells under a header: CSV with any delimiter, or JSON Lines."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from fenris.formats import cells
from fenris.values.problems import BadInput
from fenris.values.text import word

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 50
COMMENT = "#"
DIGITS_MISSING = 3

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

# A line's number, and its cells by column, or why it has none.
Record = tuple[int | None, Mapping[str, Any] | BadInput]


class Grid(NamedTuple):
    records: Callable[[], Iterator[Record]]  # can be run again, to settle an ambiguous cell
    header: frozenset[str] | None = None  # the known columns; None where each record has its own
    header_line: int | None = None
    delimiter: str | None = None


def parse_grid(text: str, names: Mapping[str, str]) -> Grid:
    """`names` maps every accepted heading to its column. Other headings are passed over."""
    first = next((line for line in map(str.strip, _lines(text)) if line[:1] not in COMMENT), "")
    if not first:
        return Grid(lambda: iter(()))
    if first.startswith("{"):
        return Grid(lambda: _json_records(text, names))
    if first.startswith("[") and first[1:].lstrip()[:1] in "{]":
        raise BadInput("this is one JSON array; save it as JSON Lines, one object on each line", 1)
    return _delimited(text, names)


def lines_of(text: str) -> list[str]:
    """Each line with its end, numbered as records are."""
    return _LINE.findall(text)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _json_records(text: str, names: Mapping[str, str]) -> Iterator[Record]:
    for number, line in enumerate(map(str.strip, _lines(text)), 1):
        if line[:1] in COMMENT:
            continue
        try:
            record = cells.from_json(line.removesuffix(","))
        except BadInput as error:
            yield number, error
            continue
        if not isinstance(record, dict):
            yield number, BadInput("not a JSON object; write one {...} on each line")
            continue
        named = ((names.get(key) or names.get(word(key)), value) for key, value in record.items())
        yield number, {name: _cell(value) for name, value in named if name}


def _cell(value: object) -> Any:
    # A vector's hundreds of numbers are cells already.
    return value if isinstance(value, list) else cells.from_python(value)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _delimited(text: str, names: Mapping[str, str]) -> Grid:
    """The header is the line near the top that names the most known columns."""
    candidates = (
        ([names.get(word(heading)) for heading in _split(line, delimiter)], number, delimiter)
        for number, line in enumerate(islice(_lines(text), HEADER_WITHIN_LINES), 1)
        for delimiter in DELIMITERS
    )
    header, line, delimiter = max(candidates, key=lambda found: len(set(found[0]) - {None}))
    known = [name for name in header if name]
    for name in known:
        if known.count(name) > 1:
            raise BadInput(f"two columns mean {name}; remove or rename one", line)
    return Grid(
        lambda: _delimited_records(text, names, header, line, delimiter),
        frozenset(known),
        line,
        delimiter,
    )


def _delimited_records(
    text: str, names: Mapping[str, str], header: list[str | None], skip: int, delimiter: str
) -> Iterator[Record]:
    wanted = [(index, name) for index, name in enumerate(header) if name]
    before: list[str] = []
    for number, row, is_last in _rows(text, skip, delimiter):
        if isinstance(row, BadInput):
            yield number, row
        elif not "".join(row).strip() or row[0].startswith(f"{COMMENT} "):
            continue
        elif "".join(row[len(header) :]).strip():
            cause = f"{len(row)} cells under {len(header)} headings"
            yield number, BadInput(f"{cause}; put quotes round a value that holds {delimiter!r}")
        elif is_last and (len(row) < len(header) or (header[-1] and _is_stub(row, before))):
            yield number, BadInput("the last line looks cut short; finish it with a newline")
        else:
            before = row
            row += [""] * (len(header) - len(row))
            # Files joined with `cat` repeat their header.
            if any(row[i][:1].isdigit() or names.get(word(row[i])) != name for i, name in wanted):
                yield number, {name: row[index].strip() for index, name in wanted}


def _is_stub(row: list[str], before: list[str]) -> bool:
    """Whether a row's last number is only the start of one like the number above it."""
    cell, above = row[-1].strip(), "".join(before[-1:]).strip()
    is_number = cell.isdigit() and above.isdigit() and not cell.startswith("0")
    return is_number and len(above) - len(cell) >= DIGITS_MISSING


def _rows(text: str, skip: int, delimiter: str) -> Iterator[tuple[int, list[str] | BadInput, bool]]:
    """Each row, its line, and whether it ends the file with no newline."""
    lines = _lines(text)
    number = sum(1 for _ in islice(lines, skip))
    for line in lines:
        number += 1
        start = number
        if '"' not in line:
            yield start, line.rstrip("\r\n").split(delimiter), line[-1] not in "\r\n"
            continue
        held = [line]
        while _quote_is_open("".join(held), delimiter) and len(held) < HEADER_WITHIN_LINES:
            if (following := next(lines, None)) is None:
                break
            held.append(following)
            number += 1
        if not _quote_is_open("".join(held), delimiter):
            yield start, _split("".join(held), delimiter), held[-1][-1] not in "\r\n"
            continue
        # A quote that is never closed must not swallow the good rows after it.
        yield start, BadInput("a quote is never closed; close or remove it"), False
        for offset, swallowed in enumerate(held[1:], 1):
            yield start + offset, _split(swallowed, delimiter), swallowed[-1] not in "\r\n"


def _quote_is_open(row: str, delimiter: str) -> bool:
    if row.count('"') % 2 == 0:
        return False
    cut = _split(row.rstrip("\r\n") + "\n", delimiter)
    return not cut or cut[-1].endswith("\n")
