"""Reading, adding, changing and deleting single rows of another app's table."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from fenris.core.problems import FenrisError
from fenris.databases.connections import clause, raw, write_row
from fenris.databases.row_security import filter_on

RowValues = Mapping[str, Any]  # by the table's own column names, as its driver gives them


class RowWriter:
    """Works on the rows of one table, by id, within the transaction of one connection."""

    def __init__(
        self, connection: sa.Connection, table: str, columns: Collection[str], id_column: str
    ) -> None:
        self.connection = connection
        self.name = table
        self.id_column = id_column
        self.table = clause(table, list(columns))

    def select(
        self, where: RowValues, columns: Collection[str] | None = None, *, lock: bool = False
    ) -> list[dict[str, Any]]:
        """Return the rows that have the values in `where`, with all their columns or those named.

        Locking the rows needs the right to update them, which a user who only adds may lack."""
        selected = self.table.c if columns is None else [self.table.c[name] for name in columns]
        query = sa.select(*selected).where(*self._conditions(where))
        if lock:
            query = query.with_for_update()
        return [dict(row) for row in self.connection.execute(query).mappings()]

    def get(self, key: object, *, lock: bool = False) -> dict[str, Any] | None:
        """Return the row with this id, or None. Raise if several rows have it."""
        found = self.select({self.id_column: key}, lock=lock)
        if len(found) > 1:
            raise FenrisError(f"{len(found)} rows have the id {key}; give each its own")
        return found[0] if found else None

    def check_not_hidden(self, missing: str) -> None:
        """Raise if row-level security may be why a row was not found.

        `missing` words the absence for the message, as in "no trade 7"."""
        if filter_ := filter_on(self.connection, self.name):
            raise filter_.hides(missing)

    def insert(self, values: RowValues) -> object:
        """Add a row and return its id, which the table chooses if `values` has none."""
        insert = self.table.insert()
        if self.id_column in values:
            write_row(self.connection, self.table, insert, values)
            return values[self.id_column]
        returning_id = insert.returning(self.table.c[self.id_column])
        return write_row(self.connection, self.table, returning_id, values).scalar()

    def update(self, key: object, values: RowValues, expected: RowValues | None = None) -> bool:
        """Change the row if it still has the `expected` values. Return whether it was changed."""
        update = self.table.update().where(*self._one_row(key, expected))
        return write_row(self.connection, self.table, update, values).rowcount > 0

    def delete(self, key: object, expected: RowValues | None = None) -> bool:
        """Delete the row if it still has the `expected` values. Return whether it was deleted."""
        delete = self.table.delete().where(*self._one_row(key, expected))
        return self.connection.execute(delete).rowcount > 0

    def _one_row(self, key: object, expected: RowValues | None) -> list[sa.ColumnElement[bool]]:
        return self._conditions({self.id_column: key, **(expected or {})})

    def _conditions(self, values: RowValues) -> list[sa.ColumnElement[bool]]:
        return [
            self.table.c[name].is_(None) if value is None else self.table.c[name] == raw(value)
            for name, value in values.items()
        ]
