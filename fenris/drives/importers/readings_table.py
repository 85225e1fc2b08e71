"""A table of readings that someone kept: a time and a total on each row."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any

from fenris.core.dates import parse_time
from fenris.core.figures import GIB, MIB
from fenris.core.numbers import lost_digits
from fenris.core.problems import BadInput
from fenris.core.times import seconds
from fenris.drives import table_cells
from fenris.drives.importers.document import Document, Found
from fenris.drives.origin import Source
from fenris.drives.rules.history import Reading
from fenris.drives.sample import NoReading, Sample
from fenris.drives.smart.json_report import DATA_UNIT
from fenris.tables import cells
from fenris.tables.columns import Column
from fenris.tables.table import Table

NO_SERIAL = "no column serial; add one, or give --serial if the table is of one drive"
NO_UNIT = "drives count this in different units; give the size of one with --unit, like 512 or 1GiB"
# These columns may stand in for total_bytes. Each has the bytes of one count, if its name tells.
COUNTS: dict[str, int | None] = {
    "data_units_written": DATA_UNIT,
    "host_writes_32mib": 32 * MIB,
    "host_writes_gib": GIB,
    "lifetime_writes_gib": GIB,
    "total_lbas_written": None,
    "lbas_written": None,
}

_TOTAL = re.compile(r"total[\W_]{0,3}bytes(?![a-z_])", re.IGNORECASE)
_SIZE_IN_BRACKETS = re.compile(r"\s*[\[(][^\[(]*B[\])]$")  # as smartctl adds it to a count


def is_table(document: Document) -> bool:
    """Return whether the document is a delimited file or JSON Lines with a column of totals."""
    if document.head.lstrip().startswith(("{", "[")):
        return bool(re.search(r'(?i)"total.?bytes"', document.head[:2000]))
    return bool(_TOTAL.search(document.head)) and resembles_table(document)


def resembles_table(document: Document) -> bool:
    """Return whether the document has two or more of the table's columns."""
    try:
        return len(_table(document, document.head).header) >= 2
    except BadInput:
        return True  # its header has a fault, which reading it names


def samples(document: Document) -> Iterator[Found]:
    table, rows = _table(document, document.text), 0
    has_total = not table.header.isdisjoint(("total_bytes", *COUNTS))
    lacks_only_serial = has_total and "time" in table.header and "serial" not in table.header
    if lacks_only_serial and not document.options.serial:
        raise NoReading(NO_SERIAL)
    for line, row in table.distinct():
        if table_cells.has_lost_digits(row["serial"] or ""):
            table.reject(line, f"serial: {lost_digits(row['serial'])}")
            continue
        at = seconds(row["time"])
        rows += 1
        reading = Reading(at, row["total_bytes"], row["percent_used"], row["power_on_hours"])
        serial = row["serial"] or document.options.serial
        yield Sample(row["model"], serial, reading, Source.IMPORT, power_cycles=row["power_cycles"])
    faults = [f"line {p.line}: {p.message}" if p.line else p.message for p in table.problems]
    if not rows:
        raise NoReading(faults[0] if faults else "no rows")
    notices = (notice.removeprefix(f"{table.source}: ") for notice in table.notices)
    for fault in (*faults, *notices):
        document.note(fault)


def _table(document: Document, text: str) -> Table:
    time = partial(_time, document.options.zone or UTC)
    counts = tuple(
        Column(name, partial(_count, unit or document.options.unit))
        for name, unit in COUNTS.items()
    )
    columns = (
        Column("time", time, required=True, aliases=("timestamp", "date"), clocks=("time",)),
        Column("serial", aliases=("serial_number",)),
        Column(
            "total_bytes",
            table_cells.total,
            required=True,
            fallbacks=counts,
            near=table_cells.NEAR_TOTAL,
            is_size=True,
        ),
        Column("model"),
        Column("percent_used", table_cells.percent_used, near=table_cells.NEAR_PERCENT_USED),
        Column("power_on_hours", table_cells.hours),
        Column("power_cycles", cells.whole),
    )
    return Table.parse(document.name, columns, text)


def _time(zone: tzinfo, cell: Any, hints: cells.Hints) -> datetime:
    return parse_time(cells.text(cell), hints.order, zone)


def _count(unit: int | None, cell: Any, hints: cells.Hints) -> int:
    """Return the bytes of a count of writes. A cell may give them with their unit instead."""
    text = _SIZE_IN_BRACKETS.sub("", cells.text(cell))
    if text.endswith("B"):
        return table_cells.total(text, hints)
    if unit is None:
        raise BadInput(NO_UNIT)
    if table_cells.has_lost_digits(text):
        raise lost_digits(text)
    return cells.whole(text, hints) * unit
