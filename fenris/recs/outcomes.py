"""What came of a rec, written to its file and its row, and taken back."""

import math
from collections.abc import Mapping
from datetime import datetime

from fenris.core.problems import FenrisError
from fenris.core.times import moment_at
from fenris.recs.editor import UNDO, Editor, LockedRec, restore_file_time
from fenris.recs.rules.rec import OUTCOME_KEYS, Outcome
from fenris.recs.store.fields import Fields
from fenris.recs.store.file import Patch
from fenris.recs.store.journal import JournalEntry, OutcomeChange

OUTCOME = "outcome"
SINGLE_PRECISION = 1e-6  # a column of type `real` gives back about this much of a number


def parse_outcome(typed: Mapping[str, str]) -> Outcome:
    """Each as a rec's file would be read. An empty one removes the figure."""
    fields = Fields(typed)
    rec = fields.rec("", OUTCOME, "", moment_at(0))
    if fields.faults:
        raise FenrisError(next(iter(fields.faults.values())))
    if rec and rec.outcome_currency:
        cause = "an outcome is kept as a plain number, and added to the door's others"
        raise FenrisError(f"{cause}; write it in their unit, without {rec.outcome_currency}")
    return {key: _plain(getattr(rec, key)) for key in OUTCOME_KEYS if key in typed}


def write(editor: Editor, locked: LockedRec, outcome: Outcome, now: datetime) -> None:
    in_row = _in_row(editor, locked, outcome)
    if locked.file is None and (lacking := [key for key in outcome if key not in in_row]):
        cause = f"{locked.id} is only a row, and its table has no column {' or '.join(lacking)}"
        raise FenrisError(f"{cause}; add it there")
    before = _held(locked, outcome)
    if before == outcome and all(_same(value, outcome[key]) for key, value in in_row.items()):
        raise FenrisError(f"{locked.id} says that already; nothing was changed")
    patch = locked.file.patch(locked.state, outcome, now) if locked.file else None
    for_row = {key: outcome[key] for key in in_row}
    editor.write_outcome(locked, OUTCOME, OutcomeChange(before, outcome, in_row), for_row, patch)


def revert(editor: Editor, entry: JournalEntry, locked: LockedRec) -> None:
    change = entry.outcome
    assert change is not None
    held, in_row = _held(locked, change.after), _in_row(editor, locked, change.row_before)
    for found, old in ((held, change.before), (in_row, change.row_before)):
        for key, value in found.items():
            if not _same(value, change.after[key]) and not _same(value, old[key]):
                cause = f"its {key} changed since"
                raise FenrisError(f"{locked.id} can't be undone: {cause}; set it again instead")
    patch = Patch(locked.file.revert(entry.replaced).data, {}) if locked.file else None
    for_row = {key: change.row_before[key] for key in in_row}
    editor.write_outcome(locked, UNDO, OutcomeChange(held, change.before, in_row), for_row, patch)
    restore_file_time(locked, entry)


def _in_row(editor: Editor, locked: LockedRec, wanted: Outcome) -> Outcome:
    """What the row holds, of the figures that it has a column for."""
    if locked.row is None and editor.rows.trouble:
        # The reconciler carries only decisions, so a row that missed a figure would never get it.
        cause = f"{locked.id}'s row can't be written: {editor.rows.trouble}"
        raise FenrisError(f"{cause}; nothing was changed, so try again later")
    if locked.row is None:
        return {}
    row = locked.row.rec
    return {key: _plain(getattr(row, key)) for key in wanted if key in editor.rows.columns}


def _held(locked: LockedRec, wanted: Outcome) -> Outcome:
    """As a Report has them: the file's, else the row's."""
    recs = [holder.rec for holder in (locked.file, locked.row) if holder]
    held = {}
    for key in wanted:
        given = [value for rec in recs if (value := getattr(rec, key)) is not None]
        held[key] = _plain(given[0]) if given else None
    return held


def _same(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=SINGLE_PRECISION)


def _plain(number: float | None) -> float | None:
    """120 is written as 120, not 120.0."""
    return int(number) if number is not None and number == int(number) else number
