"""Applying the units of the settings to stored history, and withdrawing recs that misread it."""

from __future__ import annotations

from fenris.core import notices
from fenris.core.times import seconds
from fenris.drives.recording import recording
from fenris.drives.sata.pins import Units
from fenris.engine.sync import SyncRun


def correct(run: SyncRun) -> None:
    loaded = run.reader.settings()
    if not run.dry_run and not loaded.broken:
        _review(run, loaded.settings.drives.unit_sizes)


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
