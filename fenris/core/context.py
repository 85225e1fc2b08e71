"""What every reader is given."""

from collections.abc import Callable, Hashable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fenris.app.stored import Stored
from fenris.core.memo import Memo
from fenris.core.result import Result, T, problem_in
from fenris.core.settings import Settings
from fenris.core.workspace import Workspace
from fenris.databases.results import DatabaseResult, DatabaseResults


class Context(NamedTuple):
    workspace: Workspace
    settings: Settings
    memo: Memo
    answers: DatabaseResults
    stored: Stored
    table_files: dict[str, list[Path]]
    now: datetime

    def section(
        self,
        key: Hashable,
        inputs: object,
        build: Callable[[], T],
        valid_until: Callable[[T], datetime] | None = None,
    ) -> T:
        return self.memo.section(key, inputs, self.now, build, valid_until)

    def bad_setting(self, message: str) -> Result[None]:
        return problem_in(self.workspace.settings_file, message)

    def database_error(
        self, answer: DatabaseResult[object], setting: str, meanwhile: str
    ) -> Result[None]:
        """A notice for an error that may pass, and a problem for one that needs the user."""
        if answer.error is None:
            return Result(None)
        if not answer.may_pass:
            return self.bad_setting(f"{setting}: {answer.error}")
        _, name = setting.split(".", 1)
        notice = f"{name}: the database is down, {meanwhile} ({answer.error})"
        return Result(None, notices=(notice,))
