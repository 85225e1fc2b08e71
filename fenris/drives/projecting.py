"""What every drive of a Report goes through, whether it has readings or a day file."""

from datetime import datetime

from fenris.core.context import Context
from fenris.core.times import moment_at, seconds
from fenris.drives.drive import Drive
from fenris.drives.field import endurance as field
from fenris.drives.rules.baseline import Rating
from fenris.drives.rules.confidence import STALE_AFTER
from fenris.drives.rules.health import UNREPORTED
from fenris.drives.rules.history import History
from fenris.drives.rules.kind import Interface, Kind, kind_of
from fenris.drives.rules.possible import Believed, ReportedFigure
from fenris.drives.rules.projection import Projection, project
from fenris.drives.store.drive_records import DriveRecord

# Today's row of a day file spans up to now, so time alone moves its rate.
REFRESH_SECONDS = 15 * 60


def drive_kind(
    model: str | None, capacity: int | None, history: History, path: str | None = None
) -> Kind:
    kind = kind_of(model, history.health[-1].health if history.health else UNREPORTED, path)
    if kind.interface is Interface.UNKNOWN:
        return kind._replace(interface=field.interface(model, capacity))
    return kind


def projection_of(
    context: Context, figures: Believed, rating: Rating | None, record: DriveRecord, kind: Kind
) -> Projection:
    # Where the wear and the total contradict each other, the total may be the wrong one.
    goes_by_others = rating is None and ReportedFigure.WEAR not in figures.impossible
    endurance = field.endurance(record.model, record.capacity, kind) if goes_by_others else None
    cap_days = context.settings.drives.regime_cap_days
    return project(figures.history, seconds(context.now), rating, endurance, cap_days)


def expiry(context: Context, drive: Drive | None) -> datetime:
    now = seconds(context.now)
    newest = drive.history.newest if drive else None
    turns_stale = (newest or 0) + STALE_AFTER + 1
    refresh = now - now % REFRESH_SECONDS + REFRESH_SECONDS
    return moment_at(turns_stale if now < turns_stale < refresh else refresh)
