"""Values that a table spreads over several cells, or over a cell and its heading."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from fenris.core import zones
from fenris.core.times import iso
from fenris.tables.cells import is_blank
from fenris.tables.columns import CLOCK, ZONE, Column, ColumnHeading, whole_of

_MIDNIGHT = re.compile(r"[T ]00:00(?::00)?$")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")


class CellPart(NamedTuple):
    """One of the cells that add up to a column's value."""

    heading: str
    cell: str


class Completion:
    """Completes a record's cells with what its headings and its other cells add to them."""

    def __init__(self, found: Sequence[ColumnHeading], columns: Sequence[Column]) -> None:
        named = {heading.column: heading for heading in found if heading.column}
        self._units = {name: heading.unit for name, heading in named.items() if heading.unit}
        self._parts: dict[str, list[ColumnHeading]] = {}
        for name, heading in named.items():
            if whole := whole_of(name):
                self._parts.setdefault(whole, [named[whole]]).append(heading)
        self._clocks = [name for name in named if name.startswith(CLOCK)]
        self._zones = {}
        for name in (column.name for column in columns if column.clocks and column.name in named):
            zone = named.get(CLOCK + name, named[name]).zone or named[name].zone
            if zone or ZONE in named:
                self._zones[name] = zone

    def __bool__(self) -> bool:
        return bool(self._units or self._parts or self._clocks or self._zones)

    def apply(self, record: dict[str, Any]) -> None:
        """Give cells their unit, and dates their time of day and their zone.

        A column with several parts gets the list of those that are filled.
        """
        for name, unit in self._units.items():
            if _text(record, name)[-1:].isdigit():
                record[name] += f" {unit}"
        for whole, parts in self._parts.items():
            cells = ((part.text, _text(record, part.column or "")) for part in parts)
            record[whole] = [
                CellPart(text, cell) for text, cell in cells if not is_blank(cell)
            ] or None
        for name in self._clocks:
            if any(map(str.isdigit, clock := _text(record, name))):
                dated = name.removeprefix(CLOCK)
                record[dated] = _joined(record.get(dated), clock)
        for name, of_heading in self._zones.items():
            zone = of_heading if is_blank(_text(record, ZONE)) else record[ZONE]
            if zone and (cell := _text(record, name)):
                record[name] = zones.with_zone(cell, zone)


def _text(record: Mapping[str, Any], name: str) -> str:
    cell = record.get(name)
    return cell if isinstance(cell, str) else ""


def _joined(date: Any, clock: str) -> Any:
    """Join a date with its time of day, unless one of the two already holds both."""
    if _DATE.match(clock):
        return clock
    if not isinstance(date, str) or not any(map(str.isdigit, date)):
        return date
    day = _MIDNIGHT.sub("", date)
    return date if ":" in day else f"{day} {clock}"


def as_cells(values: Mapping[str, Any], found: Sequence[ColumnHeading]) -> dict[str, Any]:
    """Return the cells to write for some values.

    A moment in UTC is split if the table keeps its time of day apart. A sum goes into its first
    part, and empties the others.
    """
    present = [heading.column for heading in found if heading.column]
    has_zones = ZONE in present or any(heading.zone for heading in found)
    split = dict(values) | {name: None for name in present if whole_of(name) in values}
    for name, value in values.items():
        if CLOCK + name in present:
            moment = iso(value) if isinstance(value, datetime) else value or ""
            date, _, clock = moment.partition("T")
            split[name] = date or None
            split[CLOCK + name] = (clock if has_zones else clock.removesuffix("Z")) or None
    return split
