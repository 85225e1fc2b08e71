"""Local copies of other apps' tables, which are kept current with little traffic.

PostgreSQL is asked for one checksum of a table's rows. Only if that has changed does it list the
rows' hashes, and send the rows that are new. So a table needs no key and no `updated_at`. Fetching
the whole table instead would be costly in a status bar, which can't save its copy.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from fenris.databases import connections
from fenris.databases.connections import ColumnFacts, Database
from fenris.databases.row_security import Filter, filter_on

# This checksum changes with the table's columns, and with the user's right to read them.
_LAYOUT = (
    "SELECT md5(string_agg(concat(attrelid,attname,atttypid,attnotnull,atthasdef,"
    "has_column_privilege(attrelid,attnum,'SELECT')),'' ORDER BY attnum)) "
    "FROM pg_attribute WHERE attrelid=to_regclass(:name) AND attnum>0"
)

Columns = Mapping[str, ColumnFacts]

HASH_BITS = 60  # it fits a bigint, and is never negative

Cells = tuple[Any, ...]


class HashedRows(NamedTuple):
    """Rows, each with the hash that PostgreSQL computed from its cells."""

    hashes: tuple[int, ...] = ()
    cells: tuple[Cells, ...] = ()  # for each hash, its row


class TableSnapshot(NamedTuple):
    """A table's columns and rows at one moment."""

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
    """What a table held when it was last read.

    Each use checks the copy against the server, so an outdated one costs traffic but is never
    wrong.
    """

    def __init__(self, snapshot: TableSnapshot | None = None) -> None:
        self.snapshot = snapshot or TableSnapshot()

    def read(
        self,
        database: Database,
        tables: Sequence[str],
        wanted: Callable[[Columns], Sequence[str]],
        match: Mapping[str, object] = {},
    ) -> TableSnapshot:
        """Return the wanted columns of the first of these tables that exists.

        While nothing changes in PostgreSQL, the same object is returned each time.
        """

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
            # Keeping the columns at once saves describing an unusable table on every try.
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
    hashed = _updated(connection, _query(known.table, names, match), hashed)
    is_same = hashed is known.hashed
    if is_same and known.rows and not known.filter:
        return known
    filter_ = filter_on(connection, known.table)
    if is_same and filter_ == known.filter:
        return known
    return known._replace(names=names, hashed=hashed, filter=filter_, unread=None)


def _updated(connection: sa.Connection, query: sa.Select[Any], known: HashedRows) -> HashedRows:
    """Return the query's current rows, or `known` itself if they have not changed.

    The transaction must keep to one snapshot of the database.
    """
    row_hash = _hash(query)
    hashes = query.with_only_columns(row_hash.label("h")).subquery("t").c.h
    total, checksum = connection.execute(sa.select(sa.func.count(), sa.func.sum(hashes))).one()
    if (total, checksum or 0) == (len(known.hashes), sum(known.hashes)):
        return known
    whole = query.add_columns(row_hash)
    if not known.hashes:
        return _fetch(connection, whole)
    current = Counter[int](connection.scalar(sa.select(sa.func.array_agg(hashes))) or ())
    cells = dict(zip(known.hashes, known.cells, strict=True))
    if new := current.keys() - cells.keys():
        # The hashes go as one array, since a statement takes only so many parameters.
        listed = connections.raw("{" + ",".join(map(str, new)) + "}")
        fetched = _fetch(connection, whole.where(row_hash == sa.any_(listed)))
        cells.update(zip(fetched.hashes, fetched.cells, strict=True))
    found = tuple(each for each in cells for _ in range(current[each]))
    if (len(found), sum(found)) != (total, checksum or 0):
        return _fetch(connection, whole)  # a view that answers differently each time
    return HashedRows(found, tuple(cells[each] for each in found))


def _query(table: str, names: Sequence[str], match: Mapping[str, object]) -> sa.Select[Any]:
    """Select the columns, without the table's name before each, which would double the query."""
    matching = (connections.column(name) == connections.raw(value) for name, value in match.items())
    source = connections.clause(table, [])
    return sa.select(*map(connections.column, names)).select_from(source).where(*matching)


def _fetch(connection: sa.Connection, query: sa.Select[Any]) -> HashedRows:
    rows = connection.execute(query).all()
    cells = tuple(tuple(map(_plain, row[:-1])) for row in rows)
    return HashedRows(tuple(row[-1] for row in rows), cells)


def _hash(query: sa.Select[Any]) -> sa.ColumnElement[int]:
    digest = sa.func.md5(sa.cast(sa.func.row(*query.selected_columns), sa.Text))
    in_hex = sa.literal_column("'x'", sa.Text).concat(digest)
    return sa.cast(sa.cast(in_hex, postgresql.BIT(HASH_BITS)), sa.BigInteger)


def _plain(value: object) -> object:
    """Convert a value to one that the cache can hold. A time or a uuid works as well as text."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value if isinstance(value, str | int | float | None) else str(value)
