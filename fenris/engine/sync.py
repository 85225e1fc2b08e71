"""A sync's steps, and the run that they share."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fenris.core.problems import FenrisError
from fenris.core.progress import Progress
from fenris.core.report import Report
from fenris.core.workspace import Workspace
from fenris.engine.reader import Reader

SAMPLE_EVERY = 15 * 60


@dataclass
class SyncRun:
    """One sync: its options, and what it has done so far."""

    reader: Reader
    dry_run: bool = False
    push: bool = False
    in_monitor: bool = False  # a monitor skips what another process has just done
    progress: Progress = lambda label, length, items: items
    done: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)  # failures that the Report shows itself
    sendings: list[Future[Any]] = field(default_factory=list)  # they outlast the steps
    _report: Report | None = None

    @property
    def workspace(self) -> Workspace:
        return self.reader.workspace

    @property
    def report(self) -> Report:
        """The Report, which is built again only after this sync has changed something."""
        self._report = self._report or self.reader.report()
        return self._report

    def note_change(self, description: str | None = None) -> None:
        if description:
            self.done.append(description)
        if not self.dry_run:
            self._report = None

    def change(self, work: Callable[[], object], description: str | None = None) -> None:
        """Make one change, unless this is a dry run. If it fails, the other changes still go
        ahead."""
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


class SyncStep(NamedTuple):
    """One thing that a sync does, such as sampling the drives."""

    name: str
    run: Callable[[SyncRun], None]
    every: int = 0  # seconds between runs in the monitor; 0: whenever anything has changed
