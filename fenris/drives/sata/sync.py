"""Applying the units of the settings to stored history, and withdrawing recs that misread it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from fenris.advice.sync import FAST_WEAR, RISE, SHORT_LIFESPAN, WITHDRAWN, advice_key
from fenris.core import notices
from fenris.core.state.database import recall, remember
from fenris.core.sync import SyncRun
from fenris.core.times import seconds
from fenris.drives.recording import recording
from fenris.drives.sata.corrections import MISREAD
from fenris.drives.sata.pins import Units
from fenris.recs.rules.rec import STORAGE_DOOR, Disposition, Status

if TYPE_CHECKING:
    from fenris.recs.editor import Editor, LockedRec

# The signals that rest on the total or the wear.
FROM_FIGURES = frozenset({RISE, SHORT_LIFESPAN, FAST_WEAR})


def correct(run: SyncRun) -> None:
    loaded = run.reader.settings()
    if not run.dry_run and not loaded.broken:
        _review(run, loaded.settings.drives.unit_sizes)
        _withdraw_recs(run)


def _review(run: SyncRun, sizes: dict[str, int]) -> None:
    with run.workspace.state.writing() as db:
        with recording(db, seconds(run.workspace.now())) as recorder:
            pins, drives = recorder.pins, [r for r in recorder.records.values() if r.counter_rules]
            pins.units = Units(sizes)
            for record in drives:
                pins.review(record)
        unused = {
            name: f"drives.units: no SATA SSD here has the serial or model {name}; correct it"
            for name, size in sizes.items()
            if not any(map(Units({name: size}).setting_for, drives))
        }
        # A wrong --unit was answered when it was given; a wrong setting stands until it is changed.
        with_setting = filter(pins.units.setting_for, drives)
        refused = {record.id: text for record in with_setting if (text := pins.objection(record))}
        notices.put_all(db, "unit", unused | refused)
    for text in filter(None, map(pins.correction, drives)):
        run.note_change(text)


def _withdraw_recs(run: SyncRun) -> None:
    """If the right figures call for the same advice, it is then written afresh."""
    with run.workspace.state.writing() as db:
        misread = recall(db, MISREAD)
    if not misread:
        return
    report, failures = run.report, len(run.failures)
    door = report.door(STORAGE_DOOR)
    if report.unreadable.everything or (door and door.spec.settings.read_only):
        return
    for rec in door.recorded if door else ():
        if rec.drive in misread and FROM_FIGURES & {*rec.signals} and not rec.state.disposition:
            editor = run.editor(report, STORAGE_DOOR)
            text = f"{STORAGE_DOOR}/{rec.id}: withdrawn, since its figures were misread"
            run.change(partial(editor.edit, rec, partial(_withdraw, run, editor)), text)
    if len(run.failures) == failures:
        _forget_advice(run, misread)


def _withdraw(run: SyncRun, editor: Editor, locked: LockedRec) -> None:
    if locked.file and locked.state.disposition is None:
        state = locked.state._replace(
            status=Status.DISMISSED,
            disposition=Disposition.DISMISSED,
            acted_at=run.workspace.now(),
            note=WITHDRAWN,
            snoozed_until=None,
        )
        editor.write(locked, state, "withdrawn", {"title": f"Withdrawn: {locked.file.rec.title}"})


def _forget_advice(run: SyncRun, drives: list[str]) -> None:
    with run.workspace.state.writing() as db:
        for id_ in drives:
            memory = recall(db, advice_key(id_)) or {}
            kept = {signal: last for signal, last in memory.items() if signal not in FROM_FIGURES}
            remember(db, advice_key(id_), kept)
        remember(db, MISREAD, [id_ for id_ in recall(db, MISREAD) if id_ not in drives])
