"""Writing one door's recs: the journal first, then the row, then the file."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from fenris.formats.patches import Value
from fenris.monitor.report.recs import agreement_for
from fenris.monitor.report.remote import rec_table
from fenris.monitor.report.sections import Report
from fenris.monitor.workspace import Workspace
from fenris.recs.merge import Agreement, as_if_stored, merge
from fenris.recs.rec import Rec, State
from fenris.store import files, journal, notices
from fenris.store.rec_file import Patch, RecFile
from fenris.store.rec_rows import Row
from fenris.values.problems import BadInput, FenrisError, Unreachable
from fenris.values.times import DAY, seconds

if TYPE_CHECKING:
    from fenris.store.rec_table import RecTable

T = TypeVar("T")

ATTEMPTS = 5
NOTICE_LASTS = 3 * DAY
NO_ROW_UPDATED = "no row was updated (it changed meanwhile, or row-level security forbids it)"


class Held(NamedTuple):
    """A rec as it is right now, while the write lock is held."""

    id: str
    file: RecFile | None
    row: Row | None  # None also when it can't be read
    agreed: Agreement
    ahead: bool = False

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
        refuse_if_read_only(report, found.spec.settings.read_only, door)
        self._workspace = workspace
        self._door = found
        self._link = found.link
        self._actor = actor
        self.shared = found.link.rows.shared if found.link and found.link.rows else frozenset()
        self.writes_rows = found.link is not None and found.link.is_writable
        self.batch = os.urandom(6).hex()
        self.row_trouble = self._why_no_rows()  # why the last write did not reach its row
        self._down = self._link is None or self._link.rows is None

    def edit(self, rec: Rec, work: Callable[[Held], T], *, push: bool = False) -> T:
        """Read the rec afresh, bring its file and row into step, and hand it to `work`. If an
        editor saves the file in between, all of that starts again."""
        with self._workspace.state.lock():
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
        if held.file:
            files.check_writable(Path(held.file.path))
            patch = patch or held.file.patch(state, extra or {})
        # Fenris's own work is not the user's say-so, which a first write to a row needs.
        reaches_row = self._actor is not None or not held.ahead
        with self._journaled(held, state, action, patch) as keep:
            in_row = reaches_row and self._update_row(held, state)
            if in_row and held.row and held.row.rec.state != self._for_row(state, held):
                keep()  # it stands in the row now, whatever becomes of the file
            if held.file is None and not in_row:
                raise FenrisError(f"{held.id} is only a row, and {self.row_trouble}; try again")
            if self._link and not in_row and self._actor:
                self._agree(held.id, held.agreed._replace(owed=True))
            if held.file and patch and patch.data != held.file.data:
                held.file.save(patch.data)
        if in_row and held.row:
            self._agree(held.id, held.agreed.renewed(state, held.row.rec.id))

    def _read(self, rec: Rec) -> Held:
        file = RecFile.of(rec) if rec.path else None
        pair = self._link and self._link.pairs.get(rec.id)
        row, agreed = None, None
        if pair and pair.row and not self._down:
            with self._heeding_outage():
                row = self._table.refetch(pair.row)
                self.row_trouble = self._why_no_rows() if row else "its row is gone"
        elif not self._down:
            self.row_trouble = None  # a file with no row
        if file is None and row is None:
            raise FenrisError(f"{rec.id} is only a row, and {self.row_trouble}; try again")
        if self._link:
            try:
                with self._workspace.state.reading() as db:
                    agreed = journal.agreements(db, rec.door, rec.id).get(rec.id)
            except BadInput as error:
                raise FenrisError(str(error.within(self._workspace.state.path))) from error
        return Held(rec.id, file, row, agreement_for(row, agreed))

    def _settled(self, held: Held, push: bool) -> Held:
        """The reconciler's work on one pair."""
        file, row = held.file, held.row
        if file is None or row is None:
            return held
        if file.rec.doubtful or row.rec.doubtful:
            return held._replace(ahead=True)
        agreed = held.agreed._replace(owed=True) if push and not held.agreed.state else held.agreed
        state, overruled, ahead = merge(file.rec.state, row.rec.state, agreed, self.shared)
        if agreed.state and state.disposition and "acted_at" not in self.shared:
            # The table keeps no time, so a decision seen arriving in it dates from now.
            arrived = (
                agreed.state.disposition is None and state.disposition != held.state.disposition
            )
            state = (
                state._replace(acted_at=self._workspace.now()) if arrived or overruled else state
            )
        dropped = file.rec.state
        if state != file.rec.state:
            file = self._pull(held, file, state, overruled)
        held = held._replace(file=file, ahead=ahead)
        if ahead:
            return held
        if row.rec.state != self._for_row(state, held):
            if (row := self._push(held, row, state)) is None:
                return held._replace(row=None)
            held = held._replace(row=row)
        renewed = held.agreed.renewed(state, row.rec.id, dropped)
        if renewed != held.agreed:
            self._agree(held.id, renewed)
        return held._replace(agreed=renewed)

    def _pull(self, held: Held, file: RecFile, state: State, overruled: bool) -> RecFile:
        files.check_writable(Path(file.path))
        patch = file.patch(state, {"phase_w_synced_at": self._workspace.now()})
        with self._journaled(held, state, "overruled" if overruled else "pulled", patch, own=True):
            file.save(patch.data)
        if overruled:
            said = f"its file said {held.state.disposition}, its row {state.disposition or 'open'}"
            kept = f"the row stands, and `fenris rec show {held.id}` has the file's decision"
            self._notice(f"overruled:{held.id}", f"{held.id}: {said}; {kept}")
        return RecFile(file.path, self._door.name, patch.data)

    def _push(self, held: Held, row: Row, state: State) -> Row | None:
        """The row as it is afterwards; None if it could not be written."""
        if not self._update_row(held, state):
            return None
        with self._journaled(held._replace(file=None), state, "pushed", None, own=True):
            pass
        with self._heeding_outage():
            return self._table.refetch(row)
        return None

    def _update_row(self, held: Held, state: State) -> bool:
        link = self._link
        if self._down or not (held.row and link and link.rows and self.writes_rows):
            return False
        self.row_trouble = NO_ROW_UPDATED
        with self._heeding_outage():
            if self._table.update(held.row, self._for_row(state, held), link.rows.rows):
                self.row_trouble = None
                return True
        if not self._down:
            self._notice(f"unwritten:{held.id}", f"{held.id}: {self.row_trouble}")
        return False

    def _for_row(self, state: State, held: Held) -> State:
        """`state` as far as the row can hold it."""
        assert held.row is not None
        return as_if_stored(state, held.row.rec.state, self.shared)

    @contextlib.contextmanager
    def _journaled(
        self, held: Held, state: State, action: str, patch: Patch | None, *, own: bool = False
    ) -> Iterator[Callable[[], None]]:
        """The entry comes first, so no write is ever without one. A write that fails takes its
        entry back, unless it has called `keep`."""
        undated = held.file is not None and held.file.rec.undated
        entry = journal.Entry(
            number=None,
            batch=self.batch,
            at=self._workspace.now(),
            actor=None if own or action == "undo" else self._actor,
            action=action,
            door=self._door.name,
            rec=held.id,
            before=held.state,
            after=state,
            replaced=patch.replaced if patch else {},
            modified_ns=held.file.modified_ns if held.file and undated else None,
        )
        with self._workspace.state.writing() as db:
            unkept = [journal.add(db, entry)]
        try:
            yield unkept.clear
        except FenrisError:
            for number in unkept:
                with contextlib.suppress(FenrisError), self._workspace.state.writing() as db:
                    journal.remove(db, number)
            raise

    @contextlib.contextmanager
    def _heeding_outage(self) -> Iterator[None]:
        """A database's failure stops no decision, and one that is down is not asked again."""
        try:
            yield
        except FenrisError as error:
            self._down = isinstance(error, Unreachable)
            self.row_trouble = f"the database is down ({error})" if self._down else str(error)

    def _why_no_rows(self) -> str | None:
        if self._link is None or self.writes_rows:
            return None
        return "its rows span several owners" if self._link.rows else "the database is down"

    def _agree(self, id_: str, agreed: Agreement) -> None:
        with self._workspace.state.writing() as db:
            journal.agree(db, self._door.name, {id_: agreed})
            if not agreed.owed:
                notices.remove(db, f"{self._door.name}:unwritten:{id_}")

    def _notice(self, key: str, text: str) -> None:
        name, now = self._door.name, seconds(self._workspace.now())
        with self._workspace.state.writing() as db:
            notices.put(db, f"{name}:{key}", f"{name}: {text}", now, NOTICE_LASTS)

    @cached_property
    def _table(self) -> "RecTable":
        return rec_table(self._workspace, self._door.spec)


def refuse_if_read_only(report: Report, read_only: bool, door: str) -> None:
    if report.settings_broken:
        raise FenrisError(f"{report.problems[0]}")
    if read_only:
        raise FenrisError(f"the door {door} is read-only; see `read_only` in fenris.toml")
