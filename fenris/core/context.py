"""What a subject is given to read its section with."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, NamedTuple, cast

from fenris.core.cache import Memo
from fenris.core.problems import Result, T, T_co, problem_in
from fenris.core.report import Basis, Section
from fenris.core.settings import Settings
from fenris.core.workspace import Workspace

STATUS_SECONDS = 3.0
PATIENT_SECONDS = 20.0


class DatabaseResult(NamedTuple, Generic[T_co]):
    """What a database last answered. It has neither a value nor an error until the first answer."""

    value: T_co | None = None
    error: str | None = None
    may_pass: bool = False  # the error may go away by itself; any other needs the user


class Loading(NamedTuple):
    """What a subject is given to load its part of the state database with."""

    workspace: Workspace
    settings: Settings
    memo: Memo


@dataclass(frozen=True)
class Context:
    """What a subject is given to read its section with."""

    workspace: Workspace
    basis: Basis
    now: datetime
    memo: Memo
    database_results: Mapping[str, DatabaseResult[Any]]  # by the question's key
    table_files: Mapping[str, list[Path]]
    # What the subjects have loaded from the state database, and the sections that are read so far.
    known: dict[type, object]

    @property
    def settings(self) -> Settings:
        return self.basis.settings

    @property
    def sections(self) -> list[Section]:
        return [each for each in self.known.values() if isinstance(each, Section)]

    def __getitem__(self, kind: type[T]) -> T:
        """Return what a subject has loaded, or an earlier section, by its class."""
        return cast(T, self.known[kind])

    def has_table(self, name: str) -> bool:
        """Return whether a table is worth importing its reader for."""
        return name in self.settings.tables or name in self.table_files

    def database_result(self, key: str) -> DatabaseResult[Any]:
        return self.database_results.get(key, DatabaseResult())

    def memoized(
        self,
        key: Hashable,
        inputs: object,
        build: Callable[[], T],
        valid_until: Callable[[T], datetime] | None = None,
    ) -> T:
        """Return what `build` gave for an earlier Report, if the inputs are still equal."""
        return self.memo.section(key, inputs, self.now, build, valid_until)

    def bad_setting(self, message: str) -> Result[None]:
        return problem_in(self.workspace.settings_file, message)

    def database_error(
        self, answer: DatabaseResult[object], setting: str, meanwhile: str
    ) -> Result[None]:
        """Return a notice for an error that may pass by itself, and a problem for any other."""
        if answer.error is None:
            return Result(None)
        if not answer.may_pass:
            return self.bad_setting(f"{setting}: {answer.error}")
        _, name = setting.split(".", 1)
        notice = f"{name}: the database is down, {meanwhile} ({answer.error})"
        return Result(None, notices=(notice,))
