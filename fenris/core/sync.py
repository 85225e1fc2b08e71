"""One sync: its options, and what it has done."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fenris.app.reader import Reader
from fenris.core.problems import FenrisError
from fenris.core.progress import Progress
from fenris.core.workspace import Workspace
from fenris.drives.section import Report

if TYPE_CHECKING:
    from fenris.alerts.sending import Sent
    from fenris.recs.editor import Editor


@dataclass
class SyncRun:
    reader: Reader
    dry_run: bool = False
    push: bool = False
    in_monitor: bool = False  # which passes over what another process has just done
    progress: Progress = lambda label, length, items: items
    done: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)  # failures that the Report shows itself
    sendings: "list[Future[Sent]]" = field(default_factory=list)  # they outlast the steps
    _report: Report | None = None

    @property
    def workspace(self) -> Workspace:
        return self.reader.workspace

    @property
    def report(self) -> Report:
        """Built again only after this sync has changed something."""
        self._report = self._report or self.reader.report()
        return self._report

    def editor(self, report: Report, door: str) -> "Editor":
        """Imported late, since it brings YAML, and most syncs change no rec."""
        from fenris.recs.editor import Editor

        return Editor(self.workspace, report, door)

    def note_change(self, description: str | None = None) -> None:
        if description:
            self.done.append(description)
        if not self.dry_run:
            self._report = None

    def change(self, work: Callable[[], object], description: str | None = None) -> None:
        """Make one change, unless this is a dry run. Its failure stops no other."""
        with self.despite_failure():
            if not self.dry_run:
                work()
            self.note_change(description)

    @contextlib.contextmanager
    def despite_failure(self) -> Iterator[None]:
        try:
            yield
        except FenrisError as error:
            if str(error) not in self.failures:
                self.failures.append(str(error))
