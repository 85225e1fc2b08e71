"""Meeting damage in `state.db`. What only shows things goes on without the damaged part; what
writes must not act on half of the truth, and stops."""

import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from fenris.core.state.soundness import TABLES, WHOLE_ROWS, is_sound_row, mended

T = TypeVar("T")

BATCH = 1000
REMEDIES = {
    "SQLITE_FULL": "free some space and try again",
    "SQLITE_IOERR": "check that the disk is not full or failing",
    "SQLITE_BUSY": "try again when the other program has finished",
    "SQLITE_READONLY": "check its permissions and its folder's, or else run `fenris doctor`",
    "SQLITE_CANTOPEN": "check its permissions and its folder's",
}
DAMAGED = "it is damaged; `fenris doctor --repair` keeps it aside and saves what can be read"
# SQLite's message may quote the bad byte, and a bad length may have it ask for too much memory.
FAILURES = (sqlite3.Error, UnicodeDecodeError, MemoryError)


class Damage(sqlite3.DatabaseError):
    """What SQLite itself does not notice."""


class Tolerant(sqlite3.Connection):
    """A connection whose reader would rather have the rest."""

    damage: list[str]  # the causes that it has met


def meet(db: sqlite3.Connection, cause: str) -> None:
    if not isinstance(db, Tolerant):
        raise Damage(cause)
    db.damage.append(cause)


def met_by(db: sqlite3.Connection) -> list[str]:
    return db.damage if isinstance(db, Tolerant) else []


def or_else(db: sqlite3.Connection, read: Callable[[], T], instead: T) -> T:
    """For a part whose very pages or columns may be past reading."""
    try:
        return read()
    except FAILURES as error:
        if remedy_for(error) != DAMAGED:
            raise
        meet(db, cause_of(error))
        return instead


def sound(table: str, cursor: sqlite3.Cursor) -> Iterator[Any]:
    """The sound rows of a query whose columns are named as the table's are."""
    columns = [name for name, *_ in cursor.description]
    shapes = [TABLES[table][name] for name in columns]
    while rows := cursor.fetchmany(BATCH):
        # Most columns hold few distinct values, so this is far quicker than going row by row.
        cells = zip(shapes, zip(*rows, strict=True), strict=True)
        if table not in WHOLE_ROWS and all(all(map(shape, set(own))) for shape, own in cells):
            yield from rows
            continue
        for values in rows:
            row = dict(zip(columns, values, strict=True))
            if is_sound_row(table, row):
                yield values
                continue
            meet(cursor.connection, f"a row of its table {table} can't be read")
            if rest := mended(table, row):
                yield tuple(rest.values())


def remedy_for(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    return next((text for code, text in REMEDIES.items() if name.startswith(code)), DAMAGED)


def cause_of(error: Exception) -> str:
    """SQLite quotes a malformed schema, bad bytes and all."""
    is_plain = isinstance(error, sqlite3.Error) and str(error).isprintable()
    return str(error) if is_plain else "a part of it can't be read"


def explained(error: Exception) -> str:
    return f"{cause_of(error)}; {remedy_for(error)}"
