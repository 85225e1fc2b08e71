"""Changing one door's recs: the journal first, then the row, then the file."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from fenris.formats.patches import Value
from fenris.monitor.actions.row_access import RowAccess
from fenris.monitor.report.recs import agreement_for
from fenris.monitor.report.sections import Report
from fenris.monitor.workspace import DoorSpec, Workspace
from fenris.recs.merge import Agreement, dated, merge
from fenris.recs.rec import Rec, State
from fenris.store import files, journal, notices
from fenris.store.rec_file import Patch, RecFile
from fenris.store.rec_rows import Row
from fenris.values.problems import FenrisError
from fenris.values.times import DAY, seconds

T = TypeVar("T")

ATTEMPTS = 5
NOTICE_LASTS = 3 * DAY
UNDO = "undo"


class Held(NamedTuple):
    """A rec as it is right now, while the write lock is held."""

    id: str
    file: RecFile | None
    row: Row | None  # None also when it can't be read or written
    agreed: Agreement
    ahead: bool = False  # the row lags, and only the user's say-so may write it

    @property
    def state(self) -> State:
        holder = self.file or self.row
        assert holder is not None
        return holder.rec.state


class Editor:
    def __init__(
        self, workspace: Workspace, report: Report, door: str, actor: str | None = None
    ) -> None:
        """`actor` names who is acting for the user. With None it is Fenris's own work."""
        found = report.door(door)
        if found is None:
            raise FenrisError(f"the door {door} is gone; put its folder or its setting back")
        refuse_if_read_only(report, found.spec)
        self._workspace = workspace
        self._state = workspace.state
        self._door = door
        self._is_linked = found.link is not None
        self._actor = actor
        self.rows = RowAccess(workspace, found)
        self.batch = os.urandom(6).hex()

    def edit(self, rec: Rec, work: Callable[[Held], T], *, push: bool = False) -> T:
        """Read the rec afresh, bring its file and row into step, and hand it to `work`. If an
        editor saves the file in between, all of that starts again."""
        with self._state.lock():
            for _ in range(ATTEMPTS - 1):
                with contextlib.suppress(files.ChangedMeanwhile):
                    return work(self._settled(self._read(rec), push))
            return work(self._settled(self._read(rec), push))

    def write(
        self,
        held: Held,
        state: State,
        action: str,
        extra: Mapping[str, Value] | None = None,
        patch: Patch | None = None,
    ) -> None:
        """Make file and row say `state`. If the row can't be written, it is owed."""
        file, row = held.file, held.row if self._actor or not held.ahead else None
        patch = patch or (file.patch(state, extra or {}) if file else None)
        entry = self._journal(held, state, action, patch, None if action == UNDO else self._actor)
        in_row = row is not None and self._write_row(held.id, row, state)
        try:
            if file is None and not in_row:
                raise self._only_a_row(held.id)
            if self._is_linked and self._actor and not in_row:
                self._agree(held.id, held.agreed._replace(owed=True))
            if file and patch and patch.data != file.data:
                file.save(patch.data)
        except FenrisError:
            if not (in_row and row and self.rows.lacks(row, state)):
                self._retract(entry)  # nothing has changed after all
            raise
        if in_row and row:
            self._agree(held.id, held.agreed.renewed(state, row.rec.id))

    def _read(self, rec: Rec) -> Held:
        file, row = RecFile.of(rec) if rec.path else None, self.rows.read(rec.id)
        if file is None and row is None:
            raise self._only_a_row(rec.id)
        with self._state.writing() as db:
            agreed = journal.agreements(db, rec.door, rec.id).get(rec.id)
        return Held(rec.id, file, row, agreement_for(row, agreed))

    def _settled(self, held: Held, push: bool) -> Held:
        """The reconciler's work on one pair."""
        file, row, agreed = held.file, held.row, held.agreed
        if file is None or row is None:
            return held
        if file.rec.doubtful or row.rec.doubtful:
            return held._replace(ahead=True)
        licensed = agreed._replace(owed=True) if push and agreed.state is None else agreed
        merged = merge(file.rec.state, row.rec.state, licensed, self.rows.shared)
        state = dated(merged, file.rec.state, agreed, self.rows.shared, self._workspace.now())
        if state != file.rec.state:
            held = held._replace(file=self._pull(held, file, state, merged.overruled))
        if merged.ahead:
            return held._replace(ahead=True)
        if self.rows.lacks(row, state):
            if not self._write_row(held.id, row, state):
                return held._replace(row=None)
            self._journal(held._replace(file=None), state, "pushed")
            held = held._replace(row=self.rows.read(held.id))
        if (renewed := agreed.renewed(state, row.rec.id, file.rec.state)) != agreed:
            self._agree(held.id, renewed)
        return held._replace(agreed=renewed)

    def _pull(self, held: Held, file: RecFile, state: State, overruled: bool) -> RecFile:
        patch = file.patch(state, {"phase_w_synced_at": self._workspace.now()})
        entry = self._journal(held, state, "overruled" if overruled else "pulled", patch)
        try:
            file.save(patch.data)
        except FenrisError:
            self._retract(entry)
            raise
        if overruled:
            said = f"its file said {held.state.disposition}, its row {state.disposition}"
            kept = f"the row stands, and `fenris rec show {held.id}` has the file's decision"
            self._notice(f"overruled:{held.id}", f"{held.id}: {said}; {kept}")
        return RecFile(file.path, self._door, patch.data)

    def _write_row(self, id_: str, row: Row, state: State) -> bool:
        written = self.rows.write(row, state)
        if not written and self.rows.is_writable and not self.rows.is_down:
            self._notice(f"unwritten:{id_}", f"{id_}: {self.rows.trouble}")
        return written

    def _journal(
        self,
        held: Held,
        state: State,
        action: str,
        patch: Patch | None = None,
        actor: str | None = None,
    ) -> int:
        """Before the write, so that no change to a file is ever without its entry."""
        if held.file:
            files.check_writable(Path(held.file.path))
        entry = journal.Entry(
            number=None,
            batch=self.batch,
            at=self._workspace.now(),
            actor=actor,
            action=action,
            door=self._door,
            rec=held.id,
            before=held.state,
            after=state,
            replaced=patch.replaced if patch else {},
            modified_ns=held.file.modified_ns if held.file and held.file.rec.undated else None,
        )
        with self._state.writing() as db:
            return journal.add(db, entry)

    def _retract(self, entry: int) -> None:
        with contextlib.suppress(FenrisError), self._state.writing() as db:
            journal.remove(db, entry)

    def _agree(self, id_: str, agreed: Agreement) -> None:
        with self._state.writing() as db:
            journal.agree(db, self._door, {id_: agreed})
            if not agreed.owed:
                notices.remove(db, f"{self._door}:unwritten:{id_}")

    def _notice(self, key: str, text: str) -> None:
        now = seconds(self._workspace.now())
        with self._state.writing() as db:
            notices.put(db, f"{self._door}:{key}", f"{self._door}: {text}", now, NOTICE_LASTS)

    def _only_a_row(self, id_: str) -> FenrisError:
        return FenrisError(f"{id_} is only a row, and {self.rows.trouble}; nothing was written")


def refuse_if_read_only(report: Report, door: DoorSpec) -> None:
    if report.settings_broken:
        raise FenrisError(str(report.problems[0]))
    if door.settings.read_only:
        raise FenrisError(f"the door {door.name} is read-only; see `read_only` in fenris.toml")
