"""One action's access to a door's rows. A database's failure stops no decision."""

import contextlib
from collections.abc import Iterator
from functools import cache

from fenris.core.problems import FenrisError, Unreachable
from fenris.core.workspace import Workspace
from fenris.recs.questions import rec_table
from fenris.recs.rows.rows import RecRow
from fenris.recs.rules.merge import for_row
from fenris.recs.rules.rec import Outcome, State
from fenris.recs.section import Door

DOWN = "the database is down"
SEVERAL_OWNERS = "its rows span several owners"
NO_ROW_UPDATED = "no row was updated (it changed meanwhile, or row-level security forbids it)"


class RowAccess:
    """For a door with no database, there is never a row and never any trouble."""

    def __init__(self, workspace: Workspace, door: Door) -> None:
        self._table = cache(lambda: rec_table(workspace, door.spec))
        self._pairs = door.pairing.pairs if door.pairing else {}
        self._rows = door.pairing.rows if door.pairing else None
        self.shared = self._rows.shared if self._rows else frozenset()
        self.columns = self._rows.columns if self._rows else frozenset()
        self.is_writable = door.pairing is not None and door.pairing.is_writable
        self.is_down = door.pairing is not None and self._rows is None
        self.trouble = DOWN if self.is_down else None  # why the last row was not read or written

    def read(self, id_: str) -> RecRow | None:
        """The rec's row as it is now."""
        if self.is_down:
            return None  # it is not waited for a second time
        known = self._pairs[id_].row if id_ in self._pairs else None
        self.trouble = None
        if known is not None:
            with self._noting_failure():
                row = self._table().refetch(known)
                self.trouble = None if row else "its row is gone"
                return row
        return None

    def lacks(self, row: RecRow, state: State) -> bool:
        """Whether the row differs from the state in a key that it has a column for."""
        return for_row(state, row.rec.state, self.shared) != row.rec.state

    def write(self, row: RecRow, state: State) -> bool:
        """Says whether the row holds the state now."""
        self.trouble = NO_ROW_UPDATED if self.is_writable else SEVERAL_OWNERS
        if self._rows and self.is_writable:
            with self._noting_failure():
                wanted = for_row(state, row.rec.state, self.shared)
                if self._table().update(row, wanted, self._rows.rows):
                    self.trouble = None
        return self.trouble is None

    def write_outcome(self, row: RecRow, outcome: Outcome) -> None:
        """Unlike a decision it can't be owed, so a failure is raised."""
        if outcome and not (self.is_writable and self._table().update_outcome(row, outcome)):
            cause = NO_ROW_UPDATED if self.is_writable else SEVERAL_OWNERS
            raise FenrisError(f"{row.rec.id}: {cause}; nothing was changed")

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except FenrisError as error:
            self.is_down = isinstance(error, Unreachable)
            self.trouble = f"{DOWN} ({error})" if self.is_down else str(error)
