"""Reading another app's table again and again, at the cost of what has changed in it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from fenris.databases import connections, row_hashes
from fenris.databases.connections import ColumnFacts, Database
from fenris.databases.row_hashes import Cells, HashedRows
from fenris.databases.row_security import Filter, filter_on

# It changes with the table's columns, and with the user's right to read them.
_LAYOUT = (
    "SELECT md5(string_agg(concat(attrelid,attname,atttypid,attnotnull,atthasdef,"
    "has_column_privilege(attrelid,attnum,'SELECT')),'' ORDER BY attnum)) "
    "FROM pg_attribute WHERE attrelid=to_regclass(:name) AND attnum>0"
)

Columns = Mapping[str, ColumnFacts]


class TableSnapshot(NamedTuple):
    table: str = ""
    layout: str | None = None  # None in SQLite
    columns: Columns = {}  # noqa: RUF012  (never changed)
    names: tuple[str, ...] = ()  # the columns that were read
    hashed: HashedRows = HashedRows()
    filter: Filter | None = None
    unread: str | None = None  # why fewer columns were read than were wanted

    @property
    def rows(self) -> Sequence[Cells]:
        return self.hashed.cells


class TableCopy:
    """What a table held when last read. Each use checks it against the server, so one that is
    old, or even another table's, costs bytes and is never wrong."""

    def __init__(self, snapshot: TableSnapshot | None = None) -> None:
        self.snapshot = snapshot or TableSnapshot()

    def read(
        self,
        database: Database,
        tables: Sequence[str],
        wanted: Callable[[Columns], Sequence[str]],
        match: Mapping[str, object] = {},
    ) -> TableSnapshot:
        """The wanted columns of the first of the tables that exists. While nothing changes in
        PostgreSQL, it is the same object."""

        def from_file(connection: sa.Connection) -> TableSnapshot:
            inspector = sa.inspect(connection)
            table = next((name for name in tables[:-1] if inspector.has_table(name)), tables[-1])
            columns = connections.column_facts(connection, table)
            names = tuple(wanted(columns))
            rows = connection.execute(_query(table, names, match)) if names else ()
            return TableSnapshot(
                table, None, columns, names, HashedRows((), tuple(map(tuple, rows)))
            )

        def from_server(connection: sa.Connection) -> TableSnapshot:
            # Kept at once, so that a table with the wrong columns is not described on every try.
            self.snapshot = known = _with_columns(connection, tables, self.snapshot)
            self.snapshot = found = _with_rows(connection, known, wanted(known.columns), match)
            return found

        snapshot = database.run(from_file if database.is_sqlite else from_server)
        if snapshot.filter and not snapshot.rows:
            raise snapshot.filter.hides("no rows")
        return snapshot


def _with_columns(
    connection: sa.Connection, tables: Sequence[str], known: TableSnapshot
) -> TableSnapshot:
    for table in tables:
        layout = connection.scalar(sa.text(_LAYOUT), {"name": connections.quoted_table(table)})
        if layout is None:
            continue
        if (table, layout) == (known.table, known.layout):
            return known
        return TableSnapshot(table, layout, connections.column_facts(connection, table))
    raise connections.no_such_table(connection, tables[-1])


def _with_rows(
    connection: sa.Connection,
    known: TableSnapshot,
    wanted: Sequence[str],
    match: Mapping[str, object],
) -> TableSnapshot:
    names = tuple(wanted)
    hashed = known.hashed if names == known.names else HashedRows()
    if not names:
        return known._replace(names=names, hashed=hashed, filter=None)
    hashed = row_hashes.updated(connection, _query(known.table, names, match), hashed)
    is_same = hashed is known.hashed
    if is_same and known.rows and not known.filter:
        return known
    filter_ = filter_on(connection, known.table)
    if is_same and filter_ == known.filter:
        return known
    return known._replace(names=names, hashed=hashed, filter=filter_, unread=None)


def _query(table: str, names: Sequence[str], match: Mapping[str, object]) -> sa.Select[Any]:
    """The columns go without their table's name, which would double every question."""
    matching = (connections.column(name) == connections.raw(value) for name, value in match.items())
    source = connections.clause(table, [])
    return sa.select(*map(connections.column, names)).select_from(source).where(*matching)
