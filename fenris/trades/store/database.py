"""Saving trades in another app's table, in the way of that app."""

import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from fenris.core.csv_output import to_csv
from fenris.core.problems import FenrisError
from fenris.core.text import quoted, word
from fenris.core.times import iso, seconds
from fenris.databases import connections, whole_rows
from fenris.databases.connections import Database, fills_itself, is_required, raw, write_row
from fenris.databases.row_security import filter_on
from fenris.tables.columns import Column
from fenris.tables.completion import as_cells
from fenris.tables.matching import Matcher
from fenris.tables.table import Table
from fenris.trades.rules.trade import Trade
from fenris.trades.store.changes import ColumnsNeeded, Row, SavedTrades, check_unchanged, unreadable
from fenris.trades.store.table import SIDES, trades

PRICING = ("side", "qty", "entry_price", "exit_price", "fees")
DATES = ("entry_at", "exit_at")
SECONDS_A_ROW = 0.5  # three round trips to a distant server


class RowChange(NamedTuple):
    """Cells by the table's own names, as its driver gives them."""

    key: object
    before: Mapping[str, Any] | None  # None for a new row
    after: Mapping[str, Any] | None  # None for a removed row


def save(
    database: Database,
    table: str,
    ours: Sequence[Column],
    rows: Sequence[Row],
    seen: Mapping[str, Trade],
    *,
    typed: Collection[str],
    one_currency: bool,
    removing: Sequence[str] = (),
) -> SavedTrades:
    """One transaction. What is `typed` is stored as it is, or refused. With `one_currency`, a
    table loses nothing by having no column for it."""
    optional = {*DATES, *(["currency"] if one_currency else [])}

    more_seconds = SECONDS_A_ROW * (len(rows) + len(removing))
    given_up_at = time.monotonic() + connections.ANSWER_SECONDS + more_seconds

    def job(connection: sa.Connection) -> SavedTrades:
        writer = _Writer(connection, table, ours, typed, optional)
        changes = [writer.write(row, seen) for row in rows]
        removals = [writer.remove(seen[id_]) for id_ in removing]
        if time.monotonic() > given_up_at:
            raise TimeoutError("it took too long")  # the user was told that it failed
        take_back = partial(_take_back, table, ours, [*changes, *removals])
        undo = partial(database.run, take_back, write=True, more_seconds=more_seconds)
        ids = [str(change.key) for change in changes]
        gone = [list(change.before.values()) for change in removals if change.before]
        removed = to_csv(list(writer.columns), gone) if gone else ""
        return SavedTrades(ids, undo, frozenset(writer.left_out), removed)

    return database.run(job, write=True, more_seconds=more_seconds)


class _Rows:
    """The table's rows, by id."""

    def __init__(self, connection: sa.Connection, table: str, ours: Sequence[Column]) -> None:
        self.connection = connection
        self.columns = connections.columns(connection, table)
        self.named = connections.their_names(ours, self.columns)
        if "id" not in self.named:
            raise FenrisError(f"{table} has no column id; name it in tables.trades.columns")
        self.target = connections.clause(table, list(self.columns))
        self.id = self.target.c[self.named["id"]]

    def get(self, key: object, *, lock: bool = False) -> Mapping[str, Any] | None:
        query = self.target.select().where(self.id == raw(key))
        if lock:  # which takes the right to update, so adding a row does without
            query = query.with_for_update()
        found = self.connection.execute(query).mappings().all()
        if len(found) > 1:
            raise FenrisError(f"{len(found)} rows have the id {key}; give each its own")
        return dict(found[0]) if found else None

    def insert(self, cells: Mapping[str, object]) -> object:
        insert = self.target.insert()
        if self.id.name in cells:
            write_row(self.connection, self.target, insert, cells)
            return cells[self.id.name]
        return write_row(self.connection, self.target, insert.returning(self.id), cells).scalar()

    def update(self, key: object, cells: Mapping[str, object]) -> None:
        update = self.target.update().where(self.id == raw(key))
        self._check_changed(write_row(self.connection, self.target, update, cells), key)

    def delete(self, key: object) -> None:
        delete = self.target.delete().where(self.id == raw(key))
        self._check_changed(self.connection.execute(delete), key)

    def _check_changed(self, result: sa.CursorResult[Any], key: object) -> None:
        if not result.rowcount:
            raise FenrisError(f"the table did not let trade {key} change; check the user's rights")


class _Writer(_Rows):
    def __init__(
        self,
        connection: sa.Connection,
        table: str,
        ours: Sequence[Column],
        typed: Collection[str],
        optional: Collection[str],
    ) -> None:
        super().__init__(connection, table, ours)
        self._table, self._ours, self._typed, self._optional = table, ours, typed, optional
        self._is_sqlite = connection.dialect.name == "sqlite"
        self._id_type = self.columns[self.id.name]["type"]
        self._sides = self._spellings_of_sides()
        self._computed = {n for n, its in self.named.items() if "computed" in self.columns[its]}
        self.left_out: set[str] = set()

    def write(self, row: Row, seen: Mapping[str, Trade]) -> RowChange:
        key = self._key(row.get("id"))
        before = None if key is None else self.get(key, lock=str(key) in seen)
        stored = None if before is None else self._trade(before)
        if before is not None and stored is None:
            raise unreadable(str(key))
        if before is None and str(key) in seen:
            self._check_not_hidden(key)
        check_unchanged(str(key), stored, seen.get(str(key)))
        cells = self._cells(self._with_result(row, before))
        if before is None:
            key = self._insert(key, cells)
        elif cells:
            self.update(key, cells)
        after = self.get(key)
        if after is None:
            raise FenrisError(f"{self._table} hides the new row; check the user's rights")
        if problems := self._read(after)[1].problems:
            raise FenrisError(f"the trade can't be written: {problems[0].message}")
        if before is None:
            return RowChange(key, None, after)
        return RowChange(key, {name: before[name] for name in cells}, {n: after[n] for n in cells})

    def remove(self, seen: Trade) -> RowChange:
        key = self._key(seen.id)
        stored = self.get(key, lock=True)
        if stored is None:
            self._check_not_hidden(key)
        check_unchanged(seen.id, self._trade(stored) if stored else None, seen)
        whole = whole_rows.read(self.connection, self._table, self.id.name, key)
        if other := whole_rows.referring_table(self.connection, self._table, whole):
            raise FenrisError(f"rows of {other} refer to trade {key}; remove it in their app")
        self.delete(key)
        return RowChange(key, whole, None)

    def _check_not_hidden(self, key: object) -> None:
        if filter_ := filter_on(self.connection, self._table):
            raise filter_.hides(f"no trade {key}")

    def _key(self, id_: object) -> object:
        """An id that the column can hold. None leaves the choice to `_insert`."""
        if id_ is None:
            return None
        text = str(id_)
        is_integer, is_uuid = (isinstance(self._id_type, kind) for kind in (sa.Integer, sa.Uuid))
        if is_integer and text.isdecimal():
            return int(text)
        if not is_integer and not is_uuid:
            return text
        if is_uuid and (parsed := _as_uuid(text)):
            return parsed
        if "id" in self._typed:
            kind = "whole numbers" if is_integer else "UUIDs"
            raise FenrisError(f"the ids of {self._table} are {kind}; leave out {quoted(text)}")
        return None if is_integer else str(uuid.uuid5(uuid.NAMESPACE_OID, text))

    def _insert(self, key: object, cells: Mapping[str, object]) -> object:
        filled = {name: cell for name, cell in cells.items() if cell is not None}
        ours = {theirs: name for name, theirs in self.named.items()}
        required = [name for name, column in self.columns.items() if is_required(column)]
        if needed := [n for n in required if n not in filled and n != self.id.name]:
            raise ColumnsNeeded(self._table, [ours.get(name, word(name)) for name in needed])
        key = self._new_key() if key is None else key
        return self.insert(filled if key is None else filled | {self.id.name: key})

    def _new_key(self) -> object:
        """None where the table numbers its own rows."""
        if not isinstance(self._id_type, sa.Integer):
            return str(uuid.uuid4())
        column = self.columns[self.id.name]
        is_rowid = self._is_sqlite and column["primary_key"] and str(self._id_type) == "INTEGER"
        if is_rowid or fills_itself(column):
            return None
        return (self.connection.execute(sa.select(sa.func.max(self.id))).scalar() or 0) + 1

    def _with_result(self, row: Row, before: Mapping[str, Any] | None) -> Row:
        """The app reads realized_pnl, and does not work it out from the prices."""
        if row.get("realized_pnl") is not None or "realized_pnl" not in self.named:
            return row
        if "realized_pnl" not in row and row.get("exit_price") is None:
            return row
        stored = {n: before[self.named[n]] for n in PRICING if before and n in self.named}
        prices = {"id": "new", **stored, **{name: row[name] for name in PRICING if name in row}}
        plain = [column._replace(mapped_to=None) for column in self._ours]
        table = Table.of_rows("", plain, list(prices), [list(prices.values())])
        pnl = next((trade.pnl for trade in trades(table)), None)
        return {**row, "realized_pnl": None if pnl is None else Decimal(repr(pnl))}

    def _cells(self, row: Row) -> dict[str, object]:
        ours = {column.name for column in self._ours}
        named = {word(name): name for name in self.columns if word(name) not in ours}
        named |= self.named
        given = {word(name): cell for name, cell in row.items() if name != "id"}
        given = as_cells(given, Matcher(self._ours).match(list(self.columns)))
        lacking = [name for name, cell in given.items() if name not in named and cell is not None]
        if lost := [name for name in lacking if not self._may_leave_out(name, row)]:
            remedy = "add it, or leave that out"
            if lost == ["currency"]:
                remedy = "add it, or amounts in different currencies would be added up"
            raise FenrisError(f"{self._table} has no column {', '.join(lost)}; {remedy}")
        self.left_out.update(lacking)
        for name in self._computed - set(self._typed):
            given.pop(name, None)
        return {named[n]: self._stored(named[n], cell) for n, cell in given.items() if n in named}

    def _may_leave_out(self, name: str, row: Row) -> bool:
        if name in self._typed:
            return False
        if name == "realized_pnl":
            return row.get("exit_price") is not None and self.named.keys() >= set(PRICING[:-1])
        if name == "fees" and not row["fees"]:
            return True
        if name in PRICING:
            return row.get("realized_pnl") is not None and "realized_pnl" in self.named
        return name in self._optional

    def _stored(self, column: str, cell: object) -> object:
        if isinstance(cell, Decimal):
            return f"{cell:f}"
        if column == self.named.get("side") and isinstance(cell, str):
            return self._sides.get(cell, cell)
        if not isinstance(cell, datetime):
            return cell
        kind = self.columns[column]["type"]
        if isinstance(kind, sa.Integer):
            return seconds(cell)
        if self._is_sqlite and isinstance(kind, sa.DateTime):
            return cell.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S")  # as SQLite's own are
        return iso(cell)

    def _spellings_of_sides(self) -> dict[str, str]:
        """The app may know `buy` and `sell` only as BUY and SELL, or as long and short."""
        if (name := self.named.get("side")) is None:
            return {}
        query = sa.select(self.target.c[name]).distinct()
        used = getattr(self.columns[name]["type"], "enums", None) or self.connection.scalars(query)
        known = sorted(str(each) for each in used if word(str(each)) in SIDES)
        if not known:
            return {}
        words = ("long", "short") if word(known[0]) in ("long", "short") else ("buy", "sell")
        cased = next((f for f in (str.upper, str.title) if f(known[0]) == known[0]), str.lower)
        return {SIDES[word(each)]: each for each in (*map(cased, words), *known)}

    def _trade(self, cells: Mapping[str, Any]) -> Trade | None:
        return next(iter(self._read(cells)[0]), None)

    def _read(self, cells: Mapping[str, Any]) -> tuple[Sequence[Trade], Table]:
        table = Table.of_rows("", self._ours, list(cells), [list(cells.values())])
        return trades(table), table


def _take_back(
    table: str, ours: Sequence[Column], changes: Sequence[RowChange], connection: sa.Connection
) -> None:
    rows = _Rows(connection, table, ours)
    for key, before, after in reversed(changes):
        now = rows.get(key, lock=True)
        if after is None:
            if now is not None:
                raise FenrisError(f"another trade has the id {key} now; remove that one first")
            whole_rows.put_back(connection, table, before or {})
            continue
        if now is None or any(now.get(name) != cell for name, cell in after.items()):
            raise FenrisError(f"trade {key} has changed since; edit it instead")
        if before is None:
            rows.delete(key)
        elif before:
            rows.update(key, before)


def _as_uuid(text: str) -> str | None:
    try:
        return str(uuid.UUID(text))
    except ValueError:
        return None
