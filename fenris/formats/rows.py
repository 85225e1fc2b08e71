"""Adding or changing one row of a table file, in the file's own dialect."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from fenris.formats.grids import lines_of, parse_grid
from fenris.formats.tables import Column, Table, headings, inert
from fenris.values.text import word

Cell = str | Decimal


def with_row(
    text: str,
    columns: Sequence[Column],
    values: Mapping[str, Cell],
    line: int | None,
    json_lines: bool,
) -> str:
    """The text with the values set in the row that starts on `line`, or in a new last row."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.strip() and not json_lines:
        text = ",".join(column.name for column in columns)
    lines = lines_of(text if not text or text[-1] in "\r\n" else text + newline)
    names, start = headings(columns), len(lines) if line is None else line - 1
    grid = parse_grid(text, names)
    if grid.delimiter is None or grid.header_line is None:
        record = json.loads("".join(lines[start : start + 1]).rstrip(", \r\n") or "{}")
        spelt = {names.get(word(key)): key for key in record}
        record |= {
            spelt.get(k, k): float(v) if isinstance(v, Decimal) else v for k, v in values.items()
        }
        lines[start : start + 1] = [json.dumps(record) + newline]
        return "".join(lines)
    heading = lines[grid.header_line - 1].rstrip("\r\n")
    header = [names.get(word(cell)) for cell in _record([heading], grid.delimiter)[0]]
    added = [name for name in values if name not in header]
    lines[grid.header_line - 1] = grid.delimiter.join([heading, *added]) + newline
    header += added
    row, length = _record(lines[start:], grid.delimiter)
    row += [""] * (len(header) - len(row))
    table = Table("", columns, grid)
    for name, value in values.items():
        row[header.index(name)] = _cell(value, table.decimal_mark(name) or ".")
    out = io.StringIO()
    csv.writer(out, delimiter=grid.delimiter, lineterminator=newline).writerow(row)
    lines[start : start + length] = [out.getvalue()]
    return "".join(lines)


def _record(lines: Sequence[str], delimiter: str) -> tuple[list[str], int]:
    """The first record's cells, and how many lines it takes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return next(reader, []), reader.line_num


def _cell(value: Cell, mark: str) -> str:
    if isinstance(value, str):
        return str(inert(value))
    # With exactly three decimals, a number could be read as grouped.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:f}").replace(".", mark)
