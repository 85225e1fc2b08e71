"""Opening `state.db`: reading that changes nothing, and writing under the lock."""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from operator import methodcaller
from pathlib import Path
from typing import Any, Literal

from fenris.core import files
from fenris.core.decoding import stamp
from fenris.core.locks import locked
from fenris.core.problems import BadInput, FenrisError, Problem
from fenris.core.state import damage, layout, schema
from fenris.core.state.soundness import TABLES

LOCK_PATIENCE = 30.0
SQLITE_PATIENCE = 10.0

Connection = sqlite3.Connection


class StateFile:
    def __init__(self, folder: Path, *kept_outside: Path) -> None:
        """`kept_outside` are the files that Fenris keeps for itself outside that folder."""
        self.folder = folder
        self._private = folder, *kept_outside
        self.path = folder / "state.db"
        self._damage: tuple[object, Problem] | None = None  # with the version that it was met in

    def lock(self) -> contextlib.AbstractContextManager[None]:
        """The lock that guards every write, to this database and to rec files alike."""
        return self._locked("write.lock", LOCK_PATIENCE)

    def sync_lock(self, patience: float) -> contextlib.AbstractContextManager[None]:
        """The lock whose holder samples, reconciles, writes storage recs and stores alerts."""
        return self._locked("duty.lock", patience)

    def _locked(self, name: str, patience: float) -> contextlib.AbstractContextManager[None]:
        """Every write starts here, so what a copy or a checkout has opened to others is closed."""
        for path in self._private:
            files.make_private(path)
        return locked(self.folder / name, patience)

    @contextlib.contextmanager
    def reading(self, *, tolerant: bool = False) -> Iterator[Connection]:
        """One consistent view. A missing or older database is brought up to date in memory.
        A `tolerant` one leaves out what is damaged, and `known_damage` then says so."""
        met: list[str] = []
        try:
            with contextlib.ExitStack() as stack:

                def opened(path: Path | None) -> Connection:
                    db = connect(path, "ro", met if tolerant else None)
                    return stack.enter_context(contextlib.closing(db))

                path = self._existing()
                if path and _is_interrupted(path):
                    path = stack.enter_context(_rolled_back_copy(path))
                db = opened(path)
                db.execute("BEGIN")
                if (found := layout.format_of(db)) < len(schema.MIGRATIONS):
                    older, db = db, opened(None)
                    older.backup(db)
                    older.execute("ROLLBACK")
                    layout.migrate(db, found)
                yield db
        except damage.FAILURES as error:
            if damage.remedy_for(error) == damage.DAMAGED:
                met.append(damage.cause_of(error))
            raise BadInput(damage.explained(error)) from error
        finally:
            if met and not self.known_damage():
                self._damage = self._version(), self.problem(met[0])

    @contextlib.contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, committed only if the block ends well."""
        with self.lock():
            files.touch(self.path)
            try:
                with contextlib.closing(connect(self.path, "rw")) as db:
                    self._upgrade(db)
                    db.execute("BEGIN IMMEDIATE")
                    yield db
                    db.execute("COMMIT")
            except damage.FAILURES as error:
                raise FenrisError(f"can't write {self.path}: {damage.explained(error)}") from error
            except UnicodeEncodeError as error:
                raise FenrisError(f"the name {error.object!a} is not text; rename it") from error

    def problem(self, cause: str) -> Problem:
        return Problem(str(self.path), None, f"{cause}; {damage.DAMAGED}")

    def known_damage(self) -> Problem | None:
        """The first that a reader has met in the file as it is now."""
        known = self._damage
        return known[1] if known and known[0] == self._version() else None

    def _version(self) -> object:
        found = stamp(self.path)
        return found and (found.inode, found.modified_ns)

    def _existing(self) -> Path | None:
        try:
            self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            pass  # SQLite fails too, and its error gets the remedy
        return self.path

    def _upgrade(self, db: Connection) -> None:
        try:
            found = layout.format_of(db)
        except BadInput as error:
            raise FenrisError(f"can't write {self.path}: {error}") from error
        if 0 < found < len(schema.MIGRATIONS):
            backup = self.path.with_name(f"state.format-{found}.db")
            files.touch(backup)
            with contextlib.closing(sqlite3.connect(backup)) as copy:
                db.backup(copy)
        layout.migrate(db, found)


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _is_interrupted(path: Path) -> bool:
    """Whether a writer was killed and left a transaction that only another writer can undo."""
    if not os.path.exists(_journal(path)):
        return False
    try:
        _read_header(path, "ro")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK"
    return False


@contextlib.contextmanager
def _rolled_back_copy(path: Path) -> Iterator[Path]:
    """Yield a copy of the database as its last commit left it, since reading changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with contextlib.suppress(FileNotFoundError):  # a writer has rolled it back meanwhile
            shutil.copyfile(_journal(path), _journal(copy))
        shutil.copyfile(path, copy)
        _read_header(copy, "rw")
        yield copy


def _read_header(path: Path, mode: str) -> None:
    """SQLite looks for an interrupted write at the first read, and undoes it if it may write."""
    with contextlib.closing(connect(path, mode)) as db:
        db.execute("PRAGMA user_version")


def connect(path: Path | None, mode: str, met: list[str] | None = None) -> Connection:
    """With no path, it is in memory. With `met`, it is tolerant, and lists the damage there."""
    uri = f"{path.absolute().as_uri()}?mode={mode}" if path else "file::memory:"
    kind = Connection if met is None else damage.Tolerant
    db = sqlite3.connect(uri, timeout=SQLITE_PATIENCE, isolation_level=None, factory=kind, uri=True)
    # A bad byte then spoils its own row, and not the whole query.
    db.text_factory = methodcaller("decode", "utf-8", "surrogateescape")
    if isinstance(db, damage.Tolerant) and met is not None:
        db.damage = met
    return db


def select(
    db: Connection, table: str, rest: str = "", **values: object
) -> Iterator[dict[str, Any]]:
    """Each sound row's values by column. `rest` is what follows the table in the query."""
    columns = TABLES[table]
    cursor = db.execute(f"SELECT {', '.join(columns)} FROM {table} {rest}", values)
    return (dict(zip(columns, row, strict=True)) for row in damage.sound(table, cursor))


def insert(
    db: Connection,
    table: str,
    row: Mapping[str, object],
    on_conflict: Literal["ABORT", "IGNORE", "REPLACE"] = "ABORT",
) -> sqlite3.Cursor:
    columns, places = ", ".join(row), ", ".join(f":{column}" for column in row)
    return db.execute(f"INSERT OR {on_conflict} INTO {table} ({columns}) VALUES ({places})", row)


def recall(db: Connection, key: str) -> Any:
    row = next(select(db, "remembered", "WHERE key = :key", key=key), None)
    if row and row["key"] != key:  # SQLite trusts the order of its keys, and does not look
        damage.meet(db, "the keys of its table remembered are out of order")
        return None
    return json.loads(row["value"]) if row else None


def remember(db: Connection, key: str, value: object) -> None:
    if recall(db, key) != value:
        text = json.dumps(value, separators=(",", ":"))
        insert(db, "remembered", {"key": key, "value": text}, "REPLACE")
