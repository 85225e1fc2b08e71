"""Getting rows out of a database file whose header, schema or pages may be damaged."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenris.core.state.damage import FAILURES
from fenris.core.state.database import Connection, connect
from fenris.core.state.schema import TABLES

# How far past an unreadable page to look for rows before giving up on a table.
LONGEST_JUMP = 2**22
BAD_ROWS_RUNNING = 8  # after so many bad rows in a row, the whole page is taken to be bad
USUAL_PAGE_SIZE = 4096
PAGE_COUNT = slice(28, 32)  # in the header; with zero there, SQLite goes by the file's size


class DamagedDatabase:
    """A scratch copy of a damaged file. To read a table, its first page, which holds the header
    and the schema, is replaced by a sound one that names just that table."""

    def __init__(self, copy: Path, model: Connection) -> None:
        """`model` is a new database, whose tables say what to look for."""
        self._copy, self._model = copy, model
        self._usual, self._recorded, self._page_size = _first_pages(model), {}, USUAL_PAGE_SIZE
        self.met_unreadable = False  # in the table that was read last
        with contextlib.suppress(*FAILURES), contextlib.closing(connect(copy, "rw")) as db:
            db.execute("PRAGMA writable_schema = ON")  # a malformed entry is then passed over
            self._recorded = _first_pages(db)
            if self._recorded:
                self._page_size = db.execute("PRAGMA page_size").fetchone()[0]

    def first_pages(self, table: str) -> list[int]:
        """Return the pages where a table may start: as the file says, or as in a new file."""
        others = {name: page for name, page in self._recorded.items() if name != table}
        confirmed = {page for name, page in others.items() if self._usual.get(name) == page}
        recorded = {self._recorded.get(table, 0)} - {0} - confirmed
        return [*recorded, *({self._usual[table]} - recorded - set(others.values()))]

    def is_recorded(self, table: str) -> bool:
        """Whether the damaged file's own schema still names the table."""
        return table in self._recorded

    def rows(self, table: str, first_page: int) -> Iterator[dict[str, Any]]:
        """Yield the rows that can be read, each with its `rowid` if the table has row ids."""
        columns = self._model.execute(f"PRAGMA table_info({table})").fetchall()
        names = [name for _, name, *_ in columns]
        key = [name for _, name, *_, place in sorted(columns, key=lambda c: c[-1]) if place]
        query = "SELECT sql LIKE '%WITHOUT ROWID' FROM sqlite_master WHERE name = ?"
        (is_keyed,) = self._model.execute(query, (table,)).fetchone()
        self._put_first_page(_definition(columns, key, is_keyed), first_page)
        self.met_unreadable = False
        with contextlib.closing(connect(self._copy, "ro")) as db:
            found = self._from_both_ends(db, key) if is_keyed else self._by_rowid(db)
            for values in found:
                yield dict(zip(names if is_keyed else ["rowid", *names], values, strict=True))

    def _put_first_page(self, definition: str, first_page: int) -> None:
        donor = self._copy.with_name("first-page.db")
        donor.write_bytes(b"")
        with contextlib.closing(connect(donor, "rw")) as db:
            db.executescript(
                f"PRAGMA synchronous = OFF; PRAGMA page_size = {self._page_size}; {definition}; "
                f"PRAGMA writable_schema = ON; UPDATE sqlite_master SET rootpage = {first_page}"
            )
        page = bytearray(donor.read_bytes()[: self._page_size])
        page[PAGE_COUNT] = bytes(4)
        with self._copy.open("r+b") as file:
            file.write(page)

    def _from_both_ends(self, db: Connection, key: list[str]) -> list[Any]:
        rows = list(self._scan(db, "SELECT * FROM damaged"))
        if self.met_unreadable:
            backwards = ", ".join(f"{column} DESC" for column in key)
            rows += self._scan(db, f"SELECT * FROM damaged ORDER BY {backwards}")
        return list(dict.fromkeys(rows))

    def _by_rowid(self, db: Connection) -> Iterator[Any]:
        """Yield the rows on both sides of each bad page.

        A scan stops at a bad page, so it is started again ever further past it. From where that
        lands, the rows that were jumped over are read backwards.
        """
        select, last, jump = "SELECT rowid, * FROM damaged", 0, 1
        for row in self._scan(db, select):
            last = row[0]
            yield row
        while self.met_unreadable and jump <= LONGEST_JUMP:
            start, passed = last + jump, last
            jump *= 2
            for row in self._scan(db, f"{select} WHERE rowid >= {start}"):
                last, jump = max(start, row[0]), 1
                yield row
            if last != passed or jump > LONGEST_JUMP:
                between = f"rowid > {passed} AND rowid < {start}"
                yield from self._scan(db, f"{select} WHERE {between} ORDER BY rowid DESC")

    def _scan(self, db: Connection, query: str) -> Iterator[Any]:
        """Yield a query's rows up to its end or to a bad page, stepping over bad rows."""
        done = failures = 0
        while failures < BAD_ROWS_RUNNING:
            try:
                for row in db.execute(f"{query} LIMIT -1 OFFSET {done}"):
                    done, failures = done + 1, 0
                    yield row
                return
            except FAILURES:
                self.met_unreadable = True
            # Python reads one row ahead, so the row that it held back may be a sound one.
            with contextlib.suppress(*FAILURES):
                yield from db.execute(f"{query} LIMIT 1 OFFSET {done}").fetchall()
            done, failures = done + 1, failures + 1


def _first_pages(db: sqlite3.Connection) -> dict[str, int]:
    """Return each table's first page. The schema has its name twice, and either copy will do."""
    query = "SELECT name, tbl_name, rootpage FROM sqlite_master WHERE typeof(rootpage) = 'integer'"
    entries = db.execute(query).fetchall()
    by_second = {second: page for _, second, page in reversed(entries) if second in TABLES}
    return by_second | {name: page for name, _, page in entries if name in TABLES}


def _definition(columns: list[Any], key: list[str], is_keyed: bool) -> str:
    """Return the SQL for a table with these columns and no constraints.

    It reads older rows too, because a later format only adds columns at the end.
    """
    parts = [
        f"{name} {kind} DEFAULT {default or 'NULL'}" for _, name, kind, _, default, _ in columns
    ]
    is_rowid = any(place and kind == "INTEGER" for _, _, kind, _, _, place in columns)
    if is_keyed or is_rowid:
        parts.append(f"PRIMARY KEY ({', '.join(key)})")
    return f"CREATE TABLE damaged ({', '.join(parts)}) {'WITHOUT ROWID' * is_keyed}"
