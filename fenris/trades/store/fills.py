"""The file that keeps every imported fill, so that a later export can close an earlier purchase."""

from collections.abc import Sequence
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from fenris.core import dates, files
from fenris.core.csv_output import to_csv
from fenris.core.numbers import as_decimal
from fenris.core.problems import BadInput, FenrisError
from fenris.core.text import quoted
from fenris.tables import cells
from fenris.tables.columns import Column
from fenris.tables.table import Table
from fenris.trades.rules.fills import ClosedLot, Fill, FillEffect


def _time(cell: str, hints: cells.Hints) -> datetime:
    """Parse a time and keep its zone, since a fill is recognized by the clock that its export
    shows."""
    written = dates.as_written(cell, hints.order)
    return written if written.tzinfo else written.replace(tzinfo=UTC)


def _closed_lots(cell: str, _: cells.Hints) -> tuple[ClosedLot, ...]:
    lots = [lot.split() for lot in cell.split("|")]
    if any(len(lot) != len(ClosedLot._fields) or cells.exact(lot[1]) <= 0 for lot in lots):
        raise BadInput(f"{quoted(cell)} is not a date, a quantity and a P&L; empty the cell")
    return tuple(
        ClosedLot(dates.parse_date(day), cells.exact(qty), cells.exact(pnl))
        for day, qty, pnl in lots
    )


COLUMNS = (
    Column("broker", required=True),
    Column("account"),
    Column("ticker", required=True),
    Column("at", _time, required=True),
    Column("effect", cells.one_of({effect.value: effect for effect in FillEffect}), required=True),
    Column("qty", cells.exact, required=True),
    Column("price", cells.exact, required=True),
    Column("fees", cells.exact, required=True, may_be_blank=True),
    Column("cash", cells.exact, required=True, may_be_blank=True),
    Column("currency"),
    Column("layout"),
    Column("isin"),
    Column("contract_id"),
    Column("multiplier", cells.exact),
    Column("held_before", cells.exact),
    Column("realized", cells.exact),
    Column("closed_lots", _closed_lots),
    Column("gain", cells.exact),
    Column("gain_currency"),
    Column("is_delivery", cells.one_of({"yes": True})),
    Column("quote", cells.exact),
)


class StoredFills(NamedTuple):
    fills: list[Fill]
    as_paired: list[Fill]  # as they were when the journal's trades were made from them


def load(path: Path) -> StoredFills:
    if not path.exists():
        return StoredFills([], [])
    table = Table.read(path, COLUMNS)
    fills = []
    for line, row in table:
        row |= {"closed_lots": row["closed_lots"] or (), "is_delivery": bool(row["is_delivery"])}
        if row["qty"]:
            fills.append(Fill(**row))
        else:
            table.reject(line, "qty is 0; remove the row")
    if table.problems:
        raise FenrisError(str(table.problems[0]))
    return StoredFills(fills, fills if "isin" in table.header else _as_first_paired(fills))


def _as_first_paired(fills: Sequence[Fill]) -> list[Fill]:
    """Return the fills of a file in the older format, which has no `isin` column, as they were
    paired then: across accounts wherever a fill named none."""
    unnamed = {(fill.broker, fill.ticker) for fill in fills if fill.account is None}
    return [f._replace(account=None) if (f.broker, f.ticker) in unnamed else f for f in fills]


def encoded(fills: Sequence[Fill]) -> bytes:
    names = [column.name for column in COLUMNS]
    rows = [[_cell(getattr(fill, name)) for name in names] for fill in fills]
    return to_csv(names, rows).encode()


def read(path: Path) -> bytes:
    """Return the file's bytes. A missing file holds no fills."""
    with files.explained(path):
        return path.read_bytes() if path.exists() else encoded([])


def write(path: Path, data: bytes) -> None:
    files.update(path, data, private=True)


def _cell(value: object) -> object:
    if isinstance(value, Fraction):
        return as_decimal(value)
    if isinstance(value, bool):
        return "yes" if value else None
    if isinstance(value, tuple):
        return "|".join(f"{day} {as_decimal(qty):f} {as_decimal(pnl):f}" for day, qty, pnl in value)
    return value.isoformat() if isinstance(value, datetime) else value
