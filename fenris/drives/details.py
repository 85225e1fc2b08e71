"""What a drive's detail reads from the state database when it is opened."""

import contextlib

from fenris.core.problems import BadInput
from fenris.core.times import DAY, day_of, seconds
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.section import DrivesSection
from fenris.drives.store import temperatures
from fenris.writers import store as writers
from fenris.writers.rules.shares import Writer

WRITER_DAYS = 14


def writers_by_day(
    workspace: Workspace, section: DrivesSection, drive: Drive | None
) -> dict[int, list[Writer]]:
    """With no drive, those whose drive is not known."""
    today = day_of(section.now)
    number = drive.number if drive else writers.WHOLE_MACHINE
    if number is None:
        return {}
    with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
        return writers.by_day(db, number, today - WRITER_DAYS + 1, today)
    return {}


def temperatures_by_day(
    workspace: Workspace, section: DrivesSection, drive: Drive, days: int
) -> dict[int, temperatures.TemperatureRange]:
    """Of the drive's newest days. A day file has one temperature for each."""
    last = drive.rows[-1].day if drive.rows else (drive.history.newest or 0) // DAY
    first = last - days + 1
    by_day = {
        row.day: temperatures.TemperatureRange(row.temperature, row.temperature)
        for row in drive.rows
        if row.day >= first and row.temperature is not None
    }
    if drive.number is not None:
        with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
            by_day |= temperatures.by_day(db, drive.number, first * DAY, seconds(section.now))
    return dict(sorted(by_day.items()))
