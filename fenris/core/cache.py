"""`cache.db`: parsed inputs, so that a start need not parse them again. Safe to delete.

Reading it can only ever miss: a damaged, foreign or outdated entry is no entry.
"""

import contextlib
import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any

from fenris.core import files
from fenris.core.figures import MB
from fenris.core.state import damage
from fenris.core.state.database import insert

# Inputs that change all day must not make the cache a heavy writer itself.
REWRITES_A_DAY = 3 * MB
PLAIN_BUILDERS = {
    ("array", "_array_reconstructor"),
    ("array", "array"),
    ("datetime", "date"),
    ("datetime", "datetime"),
    ("datetime", "timedelta"),
    ("datetime", "timezone"),
    ("fenris.drives.store.readings", "from_columns"),
    ("fractions", "Fraction"),
}
PACKAGE = Path(__file__).parents[1]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, code INTEGER, sum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS rewrites (day INTEGER PRIMARY KEY, bytes INTEGER);
"""


class _ByClass(pickle.Pickler):
    """A pickler that writes an enum or a named tuple as a call of its class, with one argument."""

    def reducer_override(self, value: object) -> Any:
        # Some Pythons, such as 3.11.2, would call `getattr`, which can't be let through on reading.
        if isinstance(value, Enum):
            return type(value), (value.value,)
        if isinstance(value, tuple) and type(value).__reduce__ is object.__reduce__:
            return type(value), (tuple(value),)
        return NotImplemented


class _ValuesOnly(pickle.Unpickler):
    """An unpickler that builds Fenris's own values and runs nothing else, because root may be
    reading a cache that another user wrote."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in PLAIN_BUILDERS:
            return super().find_class(module, name)
        if module.startswith("fenris.") and "." not in name:
            found = super().find_class(module, name)
            is_ours = isinstance(found, type) and found.__module__ == module
            if is_ours and issubclass(found, tuple):
                return partial(tuple.__new__, found)  # which runs no Python, so it is quick
            if is_ours and (issubclass(found, Enum) or _is_plain_dataclass(found)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not a value")


def _is_plain_dataclass(kind: type) -> bool:
    """Return whether building an instance only sets its fields."""
    return is_dataclass(kind) and not hasattr(kind, "__post_init__")


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _ByClass(buffer, protocol=5).dump(value)
    return buffer.getvalue()


def loads(data: bytes) -> Any:
    return _ValuesOnly(io.BytesIO(data)).load()


class CacheFile:
    """The cache on disk: a SQLite table of pickled values by key."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "cache.db"

    def load(self, key: str) -> Any:
        """Return the value stored under a key, or None."""
        try:
            uri = f"{self.path.absolute().as_uri()}?mode=ro"
            with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=0.2)) as db:
                query = "SELECT sum, value FROM entries WHERE key = ? AND code = ?"
                checksum, value = db.execute(query, (os.fsencode(key), code())).fetchone()
            return loads(value) if _checksum(key, value) == checksum else None
        except Exception:
            return None

    def save(self, entries: Mapping[str, object], today: int) -> list[str]:
        """Store the entries, and return the keys that were written. A damaged cache is started
        afresh."""
        try:
            return self._save(entries, today)
        except damage.FAILURES as error:
            if damage.remedy_for(error) != damage.DAMAGED:
                return []  # full, busy or read-only: starts are slower, and nothing else
            with files.explained(self.path):
                self.path.unlink(missing_ok=True)
            return self._save(entries, today)

    def _save(self, entries: Mapping[str, object], today: int) -> list[str]:
        files.touch(self.path)
        written = []
        with contextlib.closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(_SCHEMA)
            db.execute("DELETE FROM entries WHERE code != ?", (code(),))
            db.execute("DELETE FROM rewrites WHERE day != ?", (today,))
            stored = {key for (key,) in db.execute("SELECT key FROM entries")}
            spent = before = db.execute("SELECT total(bytes) FROM rewrites").fetchone()[0]
            for key, entry in entries.items():
                is_stored = os.fsencode(key) in stored
                if is_stored and spent >= REWRITES_A_DAY:
                    continue
                value = dumps(entry)
                row = {"key": os.fsencode(key), "code": code(), "sum": _checksum(key, value)}
                insert(db, "entries", row | {"value": value}, "REPLACE")
                spent += len(value) if is_stored else 0
                written.append(key)
            if spent != before:
                insert(db, "rewrites", {"day": today, "bytes": spent}, "REPLACE")
        return written


def _checksum(key: str, value: bytes) -> int:
    """Return a checksum that covers the key too, because a damaged index can lead to another key's
    value."""
    return zlib.crc32(value, zlib.crc32(os.fsencode(key)))


@cache
def code(package: Path = PACKAGE) -> int:
    """Return a number that changes with the code, so that no version reads another's cache."""
    marks = []
    for folder, subfolders, names in os.walk(package):  # several times rglob's speed
        subfolders[:] = set(subfolders) - {"__pycache__"}
        for name in names:
            if name.endswith(".py"):
                found = os.stat(f"{folder}/{name}")
                marks.append(f"{name} {found.st_size} {found.st_mtime_ns}")
    return zlib.crc32(repr(sorted(marks)).encode())
