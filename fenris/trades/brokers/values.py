"""This module reads the numbers and dates in an export's rows, as brokers spell them."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from typing import Any, NamedTuple

from fenris.core import dates
from fenris.core.problems import BadInput
from fenris.core.zones import SHARED_ABBREVIATIONS, ZONES
from fenris.tables import cells
from fenris.tables.columns import Column
from fenris.tables.table import Table
from fenris.trades.brokers.layouts import Layout, Other
from fenris.trades.brokers.rows import NUMBERS, RATES, ExportRow, ExportSection
from fenris.trades.rules.fills import FillEffect

UNSETTLED = (None, dates.NOT_YEAR)
TEXTS = (
    *("action", "ticker", "option", "isin", "contract_id", "description", "code", "notes"),
    *("account", "account_name", "currency", "price_currency", "currency_gain", "asset"),
)

_SURE_ZONES = {name: hours for name, hours in ZONES.items() if name not in SHARED_ABBREVIATIONS}
# In "07/15/2026 as of 07/12/2026" the second date is the day on which it happened.
BOOKED_LATER = re.compile(r"^.* as of ", re.IGNORECASE)
_DATE_AND_CLOCK = re.compile(r"(.{6,}?)[;, ]+(\d\d):?(\d\d):?(\d\d)(?: (?P<zone>[A-Z]{3,4}))?")


class Read(NamedTuple):
    row: ExportRow
    values: dict[str, Any]
    section: ExportSection


def read_values(layout: Layout, section: ExportSection) -> Iterator[Read]:
    """Yield the rows that are fills or belong to one. A cell that can't be read refuses all."""
    wanted = (*FillEffect, Other.PAYOUT, Other.CLOSED_LOT)
    rows = {row.line: row for row in section.rows if row.means in wanted}
    records = [(line, _tidied(row.cells)) for line, row in rows.items()]
    filled = {name for _, record in records for name in record}
    grid = section.grid._replace(records=lambda: records, columns=filled)
    table = Table("", _columns(layout, section), grid)
    found = [Read(rows[line or 0], values, section) for line, values in table]
    if table.problems:
        raise BadInput(table.problems[0].message, table.problems[0].line)
    yield from found


def unknown_zone(row: ExportRow) -> str | None:
    parts = _DATE_AND_CLOCK.fullmatch(row.cells.get("at", ""))
    return parts["zone"] if parts and parts["zone"] not in _SURE_ZONES else None


def _columns(layout: Layout, section: ExportSection) -> list[Column]:
    return [
        *map(Column, (*TEXTS, *(f"currency_{fee}" for fee in section.fees))),
        *(Column(name, cells.amount) for name in (*NUMBERS, *RATES, *section.fees)),
        *(Column(name, partial(_time, layout)) for name in ("at", "day", "opened")),
    ]


def _tidied(row: Mapping[str, str]) -> dict[str, str]:
    tidied = dict(row)
    if row.get("qty", "").endswith("S"):  # surrendered
        tidied["qty"] = "-" + row["qty"].removesuffix("S")
    if "at" in row:
        tidied["at"] = BOOKED_LATER.sub("", row["at"])
    return tidied


def _time(layout: Layout, cell: str, hints: cells.Hints) -> datetime:
    """Return the time in the zone that the cell names, or else in UTC."""
    usual = "month" if layout.month_first else None

    def order() -> str | None:
        return usual if usual and hints.order() in UNSETTLED else hints.order()

    parts = _DATE_AND_CLOCK.fullmatch(cell)
    if parts is None:
        return dates.parse_time(cell, order)
    hours = _SURE_ZONES.get(parts["zone"])
    clock = dates.parse_time("{} {}:{}:{}".format(*parts.groups()), order)
    return clock.replace(tzinfo=timezone(timedelta(hours=hours)) if hours else UTC)
