"""Several machines: reading a fleet from Prometheus, and writing day files for another host."""

import os
from datetime import datetime
from pathlib import Path

from fenris.core import notices
from fenris.core.problems import Unreachable
from fenris.core.settings import resolve
from fenris.core.times import day_of
from fenris.drives.drive import Drive
from fenris.drives.section import DrivesSection
from fenris.engine.sync import SyncRun


def read_prometheus(run: SyncRun) -> None:
    setting, state = run.reader.settings().settings.drives.prometheus, run.workspace.state
    if run.dry_run:
        return
    trouble: dict[str, str] | None = {}
    try:
        if setting:
            from fenris.drives.fleet.reading import read_new

            trouble = read_new(run, setting)
    except Unreachable as error:
        trouble = {"down": str(error)}
        run.outages.append(str(error))
    if trouble is not None:
        with state.writing() as db:
            notices.put_all(db, "prometheus", trouble)


def export_own(run: SyncRun) -> None:
    """Not the day files that other hosts sent: two hosts would pass them back and forth."""
    section = run.report[DrivesSection]
    if section.settings.drives.export_to and not run.dry_run:
        from fenris.drives.exporting import export

        folder = resolve(section.settings.drives.export_to, run.workspace.root)
        with run.workspace.state.lock():
            own = [drive for drive in section.ssds if drive.readings and not drive.retired]
            # As of the past, a file that other machines rely on must not be cut back to then.
            if section.as_of:
                own = [drive for drive in own if not _reaches_past(folder, drive, section.now)]
            run.done += [f"wrote {path}" for path, changed in export(own, folder) if changed]


def _reaches_past(folder: Path, drive: Drive, now: datetime) -> bool:
    """A row that can't be read may."""
    from fenris.drives.store import day_files

    path = folder / f"{drive.id}.csv"
    if not os.path.exists(path):
        return False
    file = day_files.read(path)
    return bool(file.problems) or any(row.day >= day_of(now) for row in file.rows)
