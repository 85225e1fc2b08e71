"""Building a Report. Each build redoes only the sections whose inputs or time have changed."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from fenris.alerts.section import conditions
from fenris.alerts.unsent import troubles, unsent_of
from fenris.app.own_tables import read_tables
from fenris.app.stored import NOTHING, Stored, read_stored
from fenris.app.unused_files import read_near_misses
from fenris.core.context import Context
from fenris.core.decoding import stamp
from fenris.core.memo import Memo
from fenris.core.problems import Problem
from fenris.core.result import combined
from fenris.core.settings import Loaded, Settings
from fenris.core.times import moment_at, next_midnight, seconds
from fenris.core.workspace import Workspace
from fenris.databases.results import DatabaseResults
from fenris.drift.detectors.detector import Inputs
from fenris.drift.section import read_drift
from fenris.drives.reading import read_drives
from fenris.drives.section import AdviceOutcome, Door, Drive, Report, Unreadable
from fenris.recs.reading import read_recs
from fenris.recs.rules.as_of import trades_as_of
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.review.section import advice_of, unlock_of
from fenris.trades.section import read_trades
from fenris.value.section import doors_of, queue_of
from fenris.writers.store import WHOLE_MACHINE, Writers

if TYPE_CHECKING:
    from fenris.databases.polling import Remote
    from fenris.databases.refusals import Refusal

PAUSED = "sampling is paused; `fenris service resume` starts it again"


class Reader:
    """Any thread may ask; one builds at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._answers = DatabaseResults()
        self._remote: Remote | None = None
        self._memo = Memo(workspace.cache)
        self._lock = threading.RLock()

    def settings(self) -> Loaded:
        """They are cached, since checking them costs a third of `status`."""
        path = self.workspace.settings_file

        def load() -> Loaded:
            from fenris.core import settings_file

            return settings_file.load(path)

        with self._lock:
            return self._memo.parsed(str(path), stamp(path), load, lambda found: found.is_secret)

    def ask_databases(self, patience: float, *, may_retry: bool = False) -> None:
        """The only slow part, so it is apart from building. With `may_retry`, a refused login is
        tried again when that is due, and the caller saves the result."""
        settings = self.settings().settings
        if settings.has_databases or self._remote:  # which may have connections to close
            self._asker().refresh(settings, patience, may_retry=may_retry)

    @property
    def unsaved_refusals(self) -> "dict[str, Refusal | None]":
        """Whoever saves one removes it."""
        return self._remote.logins.unsaved if self._remote else {}

    def answers_to_share(self) -> Mapping[str, object]:
        return self._remote.to_share() if self._remote else {}

    def borrow_answers(self) -> bool:
        """Those of an open monitor, in place of asking. Says whether there are any."""
        settings = self.settings().settings
        return settings.has_databases and self._asker().borrow(settings)

    def ask_door(self, name: str, patience: float) -> None:
        """Only that door's database, if it has one."""
        settings = self.settings().settings
        doors = {name: settings.doors[name]} if name in settings.doors else {}
        self._asker().refresh(replace(settings, doors=doors, tables={}), patience)

    def ask_table(self, name: str, patience: float) -> None:
        """Only that table's database, if it has one, however lately it was asked."""
        self._asker().refresh_table(self.settings().settings, name, patience)

    def take_unsaved(self) -> dict[str, object]:
        with self._lock:
            copies = self._remote.take_unsaved() if self._remote else {}
            return copies | self._memo.take_unsaved()

    def _asker(self) -> "Remote":
        from fenris.databases.polling import Remote

        with self._lock:
            self._remote = self._remote or Remote(self.workspace, self._answers)
            return self._remote

    def read_ahead(self) -> None:
        """Speeds up a first Report that has no cache: SQLite goes through the readings on one
        core, while the files are parsed on another."""
        from concurrent.futures import ThreadPoolExecutor

        with self._lock, ThreadPoolExecutor(1) as other_core:
            context = self._context(self.settings().settings, NOTHING)
            other_core.submit(read_stored, self.workspace, context.settings, self._memo)
            read_tables(context)
            read_recs(context)

    def _context(self, settings: Settings, stored: Stored) -> Context:
        workspace = self.workspace
        files, now = workspace.tables(), workspace.now()
        return Context(workspace, settings, self._memo, self._answers, stored, files, now)

    def report(self) -> Report:
        with self._lock:
            workspace, memo, loaded = self.workspace, self._memo, self.settings()
            stored = read_stored(workspace, loaded.settings, memo)
            context = self._context(loaded.settings, stored.value)
            state, now = context.stored, context.now

            tables = read_tables(context)
            recs = read_recs(context)
            trades = read_trades(context, recs, tables.trades)
            as_of = workspace.as_of
            made = trades_as_of(trades.value, as_of) if as_of else trades.value
            drives = read_drives(context)
            ssds, hard_disks = drives.value
            drift = read_drift(context, Inputs(recs.value, tables))
            doors = doors_of(context, recs.value, made, drift.value)
            queue, unlock = queue_of(context, doors), unlock_of(context, doors)
            holding = conditions(context, (*ssds, *hard_disks), doors, drift.value)

            advice = tables.predictions, recs, trades, tables.hypotheses, tables.verdicts
            read = combined(None, [read_near_misses(context), *advice, drives, drift])
            damage = stored.problems or tuple(filter(None, [workspace.state.known_damage()]))
            unsent = unsent_of(state.deliveries, loaded.settings, now)
            settings_path = str(workspace.settings_file)
            failing = [Problem(settings_path, None, text) for _number, text in troubles(unsent)]
            paused = [PAUSED] if state.paused else []
            current = [n for n in state.notices if n.until is None or n.until > seconds(now)]
            ends = [moment_at(notice.until) for notice in current if notice.until]
            return Report(
                now=now,
                root=str(workspace.root),
                settings=loaded.settings,
                settings_broken=loaded.broken,
                as_of=as_of is not None,
                sampled_at=moment_at(state.sampled_at) if state.sampled_at else None,
                blind_spot=state.blind_spot,
                writers=state.writers.get(WHOLE_MACHINE, Writers()),
                drives=ssds,
                hard_disks=hard_disks,
                doors=doors,
                queue=queue,
                unlock=unlock,
                advice=advice_of(context, doors, queue, holding) if unlock.unlocked else None,
                outcomes=_outcomes(context, doors, ssds),
                trades=made,
                recorded_trades=trades.value,
                hypotheses=tables.hypotheses.value or {},
                drift=drift.value,
                conditions=holding,
                unsent=unsent,
                unreadable=Unreadable(loaded.broken or bool(damage), read.unreadable),
                notices=(*paused, *loaded.notices, *read.notices, *(n.text for n in current)),
                problems=(*loaded.problems, *damage, *read.problems, *failing),
                accounts=tuple(dict.fromkeys(read.accounts)),
                valid_until=min(memo.finish(), next_midnight(now), *ends),  # after every section
            )


def _outcomes(
    context: Context, doors: Sequence[Door], ssds: Sequence[Drive]
) -> tuple[AdviceOutcome, ...]:
    if not any(door.name == STORAGE_DOOR for door in doors):
        return ()
    from fenris.advice.section import outcomes

    return outcomes(context, doors, ssds)


class PastReader(Reader):
    """Builds Reports of earlier moments, from what the databases last told another Reader."""

    def __init__(self, present: Reader) -> None:
        super().__init__(Workspace(present.workspace.root))
        self._answers = present._answers

    def report_at(self, moment: datetime) -> Report:
        with self._lock:
            self.workspace.as_of = moment
            return self.report()
