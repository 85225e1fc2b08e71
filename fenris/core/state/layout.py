"""Which format a `state.db` is in, and whether its tables are that format's."""

import contextlib
import sqlite3
from functools import cache
from typing import Any

from fenris.core.problems import BadInput
from fenris.core.state import damage, schema
from fenris.core.state.soundness import TABLES

LAST_LIKELY_FORMAT = 255

_COLUMNS = """
SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'
"""
_INDEXES = """
SELECT t.name, i."unique", i.partial, c.* FROM sqlite_master t, pragma_index_list(t.name) i,
pragma_index_info(i.name) c WHERE t.type = 'table' AND i."unique"
"""


class NewerFormat(BadInput):
    def __init__(self, number: int, *, may_be_damage: bool) -> None:
        text = f"a newer Fenris wrote it (format {number}); upgrade Fenris to open it"
        super().__init__(f"{text}. If none did, {damage.DAMAGED}" if may_be_damage else text)
        self.may_be_damage = may_be_damage


def format_of(db: sqlite3.Connection) -> int:
    """A tolerant reader takes a file whose number and tables disagree for the newest format."""
    number: int = db.execute("PRAGMA user_version").fetchone()[0]
    newest = len(schema.MIGRATIONS)
    if newest < number <= LAST_LIKELY_FORMAT:
        is_ours = any(_layout(db) == _expected(each) for each in range(1, newest + 1))
        raise NewerFormat(number, may_be_damage=is_ours)
    if number == newest and isinstance(db, damage.Tolerant) and _has_newest_columns(db):
        return number
    if 0 <= number <= newest and _has_tables_of(db, number):
        return number
    damage.meet(db, f"its tables are not those of its format, {number}")
    return newest


def migrate(db: sqlite3.Connection, found: int) -> None:
    if steps := schema.MIGRATIONS[found:]:
        version = f"PRAGMA user_version = {len(schema.MIGRATIONS)};"
        db.executescript(f"BEGIN IMMEDIATE; {''.join(steps)} {version} COMMIT;")


def _has_newest_columns(db: sqlite3.Connection) -> bool:
    """Enough to show what it holds, and ten times quicker. Keys and types matter to a writer."""
    found = {(table, column) for table, _, column, *_ in db.execute(_COLUMNS) if table in TABLES}
    return found == {(table, column) for table, columns in TABLES.items() for column in columns}


def _has_tables_of(db: sqlite3.Connection, number: int) -> bool:
    """A table that someone else has added does no harm."""
    ours = {table for table, *_ in _expected(len(schema.MIGRATIONS))}
    return {part for part in _layout(db) if part[0] in ours} == _expected(number)


def _layout(db: sqlite3.Connection) -> frozenset[Any]:
    """As SQLite understands it. The text differs with the version of SQLite that altered it."""
    return frozenset((*db.execute(_COLUMNS), *db.execute(_INDEXES)))


def _expected(number: int) -> frozenset[Any]:
    return _made_by("".join(schema.MIGRATIONS[:number]))


@cache
def _made_by(script: str) -> frozenset[Any]:
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.executescript(script)
        return _layout(db)
