"""Taking a row out of another app's table, so that it can be put back exactly as it was."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from fenris.databases import connections
from fenris.databases.connections import raw


def read(connection: sa.Connection, table: str, id_column: str, key: object) -> dict[str, Any]:
    """Return every cell of a row. PostgreSQL's come as text, in which any type survives."""
    target = connections.clause(table, list(connections.columns(connection, table)))
    is_sqlite = connection.dialect.name == "sqlite"
    cells = [column if is_sqlite else sa.cast(column, sa.Text) for column in target.c]
    row = connection.execute(sa.select(*cells).where(target.c[id_column] == raw(key))).one()
    return dict(zip(target.c.keys(), row, strict=True))


def put_back(connection: sa.Connection, table: str, row: Mapping[str, Any]) -> None:
    """Insert a row that `read` returned, with its old id."""
    columns = connections.columns(connection, table)
    names = [name for name in row if "computed" not in columns.get(name, {})]
    preparer = connection.dialect.identifier_preparer
    target = preparer.format_table(connections.clause(table, names))
    listed = ", ".join(map(preparer.quote_identifier, names))
    # SQLAlchemy has no way to say OVERRIDING, without which an identity column refuses its old id.
    is_sqlite = connection.dialect.name == "sqlite"
    overriding, place = ("", "?") if is_sqlite else ("OVERRIDING SYSTEM VALUE", "%s")
    places = ", ".join(place for _ in names)
    statement = f"INSERT INTO {target} ({listed}) {overriding} VALUES ({places})"
    connection.exec_driver_sql(statement, tuple(row[name] for name in names))


def referring_table(connection: sa.Connection, table: str, row: Mapping[str, Any]) -> str | None:
    """Return a table of the same schema whose rows refer to this row, if there is one."""
    schema, _, name = table.rpartition(".")
    for (_, other), keys in sa.inspect(connection).get_multi_foreign_keys(schema or None).items():
        for key in (key for key in keys if key["referred_table"] == name):
            source = connections.clause(f"{schema}.{other}", key["constrained_columns"])
            pairs = zip(source.c, key["referred_columns"], strict=False)
            refers = [column == raw(row.get(referred)) for column, referred in pairs]
            if connection.execute(source.select().where(*refers).limit(1)).first():
                return other
    return None
