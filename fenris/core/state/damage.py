"""Noticing damage in `state.db` while it is read.

A tolerant reader, which only shows things, goes on without the damaged part. Any other stops, so
that nothing is written from half of the truth.

The models in `checking` decide whether a row is damaged, but they are slow to load. A reader turns
to them only when a value fails a quick check, or makes the code that loads it raise. The small
tables hold JSON of many forms, so their quick check is a checksum of each row as it was written.
"""

import json
import math
import sqlite3
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from types import NoneType
from typing import Any, TypeVar

from fenris.core.state import schema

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
# What code raises when it is given a value of the wrong type or form.
BAD_VALUE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, zlib.error)
CHECKSUMMED_TABLES = ("remembered", "drives", "weights")
CHECKSUMS = "checksums"  # their key in `remembered`
PYTHON_TYPES = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}


class Damage(sqlite3.DatabaseError):
    """Damage that SQLite itself does not notice."""


class Tolerant(sqlite3.Connection):
    """A connection whose reader leaves out what is damaged, and goes on."""

    damage: list[str]  # the causes that it has met
    checks_every_row = False


def meet(db: sqlite3.Connection, cause: str) -> None:
    """Record damage on a tolerant connection, and raise it on any other."""
    if not isinstance(db, Tolerant):
        raise Damage(cause)
    db.damage.append(cause)


def met_by(db: sqlite3.Connection) -> list[str]:
    """Return the causes of the damage that a connection has left out so far."""
    return db.damage if isinstance(db, Tolerant) else []


def or_else(db: sqlite3.Connection, read: Callable[[], T], instead: T) -> T:
    """Return what `read` makes of the sound rows, or `instead` if its pages can't be read."""
    try:
        try:
            return read()
        except BAD_VALUE:
            if not isinstance(db, Tolerant):
                raise
            db.checks_every_row = True
            return read()
    except FAILURES as error:
        if not is_damage(error):
            raise
        meet(db, cause_of(error))
        return instead


def sound(table: str, cursor: sqlite3.Cursor) -> Iterator[Any]:
    """Yield the sound rows of a query, whose columns must be named as the table's are."""
    db = cursor.connection
    columns = [name for name, *_ in cursor.description]
    types = _declared_types(db, table)
    is_wary = isinstance(db, Tolerant) and db.checks_every_row
    while rows := cursor.fetchmany(BATCH):
        if table in CHECKSUMMED_TABLES:
            looks_sound = _stored_checksums(db).issuperset(map(_checksum, rows))
        else:
            by_column = zip(columns, zip(*rows, strict=True), strict=True)
            looks_sound = all(_look_sound(table, *column, types) for column in by_column)
        yield from rows if looks_sound and not is_wary else _checked(db, table, columns, rows)


@contextmanager
def keeping_checksums(db: sqlite3.Connection) -> Iterator[None]:
    """After a block that writes, store the checksum of each row of the small tables, except those
    that were damaged before it. A row that an older release wrote is checked once, here."""
    known, damaged = _stored_checksums(db), set()
    for table, columns, row in _checksummed_rows(db):
        if _checksum(row) not in known:
            try:
                list(_checked(db, table, columns, [row]))
            except Damage:
                damaged.add(_checksum(row))
    yield
    store_checksums(db, damaged)


def store_checksums(db: sqlite3.Connection, damaged: Iterable[int] = ()) -> None:
    """Mark every row of the small tables as sound, except those with these checksums."""
    vouched = {_checksum(row) for *_, row in _checksummed_rows(db)}.difference(damaged)
    if vouched != _stored_checksums(db):
        row = CHECKSUMS, json.dumps(sorted(vouched), separators=(",", ":"))
        db.execute("INSERT OR REPLACE INTO remembered (key, value) VALUES (?, ?)", row)


def check_every_row(db: sqlite3.Connection) -> None:
    """Hold each row against its model, and raise Damage if one does not fit."""
    for table in schema.TABLES:
        if _declared_types(db, table):  # an older format lacks some tables
            cursor = db.execute(f"SELECT * FROM {table}")
            columns = [name for name, *_ in cursor.description]
            for _ in _checked(db, table, columns, cursor):
                pass
    if causes := met_by(db):
        raise Damage(causes[0])


def is_damage(error: Exception) -> bool:
    """Whether a repair could help, as it can't with a full disk or a busy or forbidden file."""
    return remedy_for(error) == DAMAGED


def remedy_for(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    return next((text for code, text in REMEDIES.items() if name.startswith(code)), DAMAGED)


def cause_of(error: Exception) -> str:
    """Return SQLite's message, unless it quotes the bad bytes of a malformed schema."""
    is_plain = isinstance(error, sqlite3.Error) and str(error).isprintable()
    return str(error) if is_plain else "a part of it can't be read"


def explained(error: Exception) -> str:
    return f"{cause_of(error)}; {remedy_for(error)}"


def _checked(
    db: sqlite3.Connection, table: str, columns: list[str], rows: Iterable[Any]
) -> Iterator[Any]:
    """Yield the rows that fit their model, and what can be kept of the others."""
    from fenris.core.state.checking import sound_part  # pydantic is slow to import

    for values in rows:
        row = dict(zip(columns, values, strict=True))
        kept = sound_part(table, row)
        if kept is row:
            yield values
            continue
        meet(db, f"a row of its table {table} can't be read")
        if kept:
            yield tuple(kept.values())


def _checksummed_rows(db: sqlite3.Connection) -> Iterator[tuple[str, list[str], Any]]:
    """Yield each row of the small tables, after the names of its table and its columns."""
    for table in CHECKSUMMED_TABLES:
        cursor = db.execute(f"SELECT * FROM {table}")
        columns = [name for name, *_ in cursor.description]
        yield from ((table, columns, row) for row in cursor.fetchall() if row[0] != CHECKSUMS)


def _checksum(row: Sequence[object]) -> int:
    return zlib.crc32(ascii(row).encode())


def _stored_checksums(db: sqlite3.Connection) -> set[int]:
    """Return the checksums of the rows that are known to be sound."""
    query = "SELECT value FROM remembered WHERE key = ?"
    try:
        return set(json.loads(db.execute(query, (CHECKSUMS,)).fetchone()[0]))
    except (*BAD_VALUE, *FAILURES):
        return set()


def _declared_types(db: sqlite3.Connection, table: str) -> dict[str, set[type | None]]:
    """Return the Python types that each column of a table is declared to hold."""
    types = {}
    for _, name, kind, not_null, _, is_key in db.execute(f"PRAGMA table_info({table})"):
        types[name] = {PYTHON_TYPES.get(kind)}
        if not (not_null or is_key):
            types[name].add(NoneType)
    return types


def _look_sound(
    table: str, column: str, cells: Sequence[Any], types: dict[str, set[type | None]]
) -> bool:
    """Whether the cells of a column have its declared type, and pass its quick check."""
    if not types.get(column, set()).issuperset(map(type, cells)):
        return False
    check = QUICK_CHECKS.get(f"{table}.{column}") or QUICK_CHECKS.get(column)
    try:
        return check is None or all(map(check, set(cells)))
    except BAD_VALUE:
        return False


def _is_time(value: int | None) -> bool:
    return value is None or schema.EARLIEST <= value <= schema.LATEST


def _is_count(value: float | None) -> bool:
    return value is not None and 0 <= value <= schema.LARGEST_INTEGER


def _is_rec_state(text: str | None) -> bool:
    state = json.loads(text or "{}")
    times = filter(None, (state.get("acted_at"), state.get("snoozed_until")))
    has_zones = all(datetime.fromisoformat(time).tzinfo for time in times)
    return has_zones and state.keys() <= schema.REC_STATE_KEYS


# Checks for the values that would load without an error, and then mislead or break later code.
# A column is named with its table, or alone if it means the same in every table.
QUICK_CHECKS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("at", "until", "acknowledged_at", "ended_at"), _is_time),
    **dict.fromkeys(("boot_bytes", "readings.awake_seconds", "writers.bytes", "drive"), _is_count),
    **dict.fromkeys(("owed", "undone", "set_aside", "estimated"), lambda flag: flag in (0, 1)),
    **dict.fromkeys(("before", "after", "state"), _is_rec_state),
    "number": lambda number: 0 <= number <= schema.LAST_ROW_NUMBER,
    "alerts.unsent": lambda text: all(isinstance(each, str) for each in json.loads(text)),
    "readings.counter": lambda digits: digits is None or digits.isdigit(),
    "ratings.bytes": lambda digits: int(digits) > 0,
    "chunks.vector": lambda floats: math.hypot(*array("f", floats)) < schema.LONGEST_VECTOR,
}
