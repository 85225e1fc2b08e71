"""Journaling trades, in the trades file or table."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from fenris.core.numbers import as_decimal
from fenris.core.problems import FenrisError
from fenris.core.state.database import recall, remember
from fenris.core.workspace import Workspace
from fenris.databases.polling import database
from fenris.databases.table_location import Location, locate
from fenris.tables.columns import Column, column_under, headings
from fenris.trades.rules.trade import Trade
from fenris.trades.section import TradesSection
from fenris.trades.store import file as trade_file
from fenris.trades.store.changes import Row, SavedTrades
from fenris.trades.store.table import TRADES

Value = str | Decimal | Fraction | float | datetime | None
Values = Mapping[str, Value]

# For a table with no column for it: the currency of each trade that Fenris wrote there.
CURRENCIES = "trade_currencies"


def save_trades(
    workspace: Workspace,
    section: TradesSection,
    rows: Sequence[Values],
    typed: Collection[str] = (),
    removing: Sequence[str] = (),
) -> SavedTrades:
    """Add each row, or set its columns in the trade that has its `id`: all of them, or none.

    Rows are keyed by the names of TRADE_COLUMNS, and by those of any other column to fill. A row
    with no id gets one. A table of UUIDs turns any other id into one, the same each time. A table
    of integers can't, and numbers that row anew: find such a trade again by its contents.
    Columns in `typed` came from the user, so a table that lacks one refuses. The trades whose
    ids are in `removing` go in the same step."""
    if section.settings_broken:
        raise FenrisError(str(section.problems[0]))
    if not rows and not removing:
        return SavedTrades([], lambda: None)
    plain = [{name: _plain(value) for name, value in row.items()} for row in rows]
    seen = {trade.id: trade for trade in section.recorded}
    location = locate(workspace, section.settings, TRADES)
    _check_names(location.format.columns, rows)
    if location.database:
        return _save_in_table(workspace, location, plain, seen, typed, removing)
    with workspace.state.lock():
        saved = trade_file.save(location.paths[0], location.format.columns, plain, seen, removing)

    def undo() -> None:
        with workspace.state.lock():
            saved.undo()

    return saved._replace(undo=undo)


def _check_names(columns: Sequence[Column], rows: Sequence[Values]) -> None:
    ours, meanings = {column.name for column in columns}, headings(columns)
    for name in {name for row in rows for name in row} - ours:
        if meant := column_under(name, meanings):
            raise FenrisError(f"{name} is the table's name for {meant}; give it as that")


def _save_in_table(
    workspace: Workspace,
    location: Location[tuple[Trade, ...]],
    rows: Sequence[Row],
    seen: Mapping[str, Trade],
    typed: Collection[str],
    removing: Sequence[str],
) -> SavedTrades:
    from fenris.trades.store import database as trade_table

    with workspace.state.reading() as db:
        earlier = {id_: each for id_, each in (recall(db, CURRENCIES) or {}).items() if id_ in seen}
    restated = {row.get("id") for row in rows if row.get("currency")}
    currencies = {currency for id_, currency in earlier.items() if id_ not in restated}
    currencies |= {row["currency"] for row in rows if row.get("currency")}
    saved = trade_table.save(
        database(workspace, location.database or ""),
        location.tables[0],
        location.format.columns,
        rows,
        seen,
        typed=set(typed) - {"currency"},
        one_currency=len(currencies) <= 1,
        removing=removing,
    )
    if "currency" in saved.left_out:
        written = zip(saved.ids, rows, strict=True)
        stated = {id_: row["currency"] for id_, row in written if row.get("currency")}
        with workspace.state.writing() as db:
            remember(db, CURRENCIES, earlier | stated)
    return saved


def _plain(value: Value) -> str | Decimal | datetime | None:
    if isinstance(value, Fraction):
        return as_decimal(value)
    if isinstance(value, float | int):
        return Decimal(repr(value))
    return str(value) if isinstance(value, str) else value
