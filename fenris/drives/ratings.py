"""Parsing, storing and undoing a drive's rated endurance, which only the user can give."""

from fenris.core.figures import GB, PB, TB
from fenris.core.numbers import parse_size
from fenris.core.problems import BadInput, FenrisError
from fenris.core.text import one_line, quoted
from fenris.core.times import seconds
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.rules.baseline import Rating
from fenris.drives.store import drive_records

PLAUSIBLE_RATINGS = range(GB, 10_000 * PB)


def parse_rating(typed: str, source: str | None) -> Rating:
    try:
        rated = parse_size(typed, bare=TB)
    except BadInput:
        rated = 0
    if rated not in PLAUSIBLE_RATINGS:
        raise FenrisError(f"{quoted(typed)} is no drive's endurance; write one like 600TB, or 600")
    return Rating(rated, one_line(source or "").strip() or None)


def rate_drive(workspace: Workspace, drive: Drive, rating: Rating) -> None:
    with workspace.state.writing() as db:
        drive_records.rate(db, drive.rating_key, rating, seconds(workspace.now()))


def undo_rating(workspace: Workspace, drive: Drive, rating: Rating) -> None:
    """Remove the rating, unless the drive has been rated again since."""
    with workspace.state.writing() as db:
        if drive_records.ratings(db).get(drive.rating_key) != rating:
            raise FenrisError("the drive has been rated again since, so nothing was undone")
        drive_records.drop_newest_rating(db, drive.rating_key)
