"""What a drive says of itself, which needs no history: its wear, total, age, pace and fullness."""

import math
from collections.abc import Iterator

from rich.cells import cell_len

from fenris.core.figures import daily, duration, percent, size
from fenris.core.times import HOUR, date_of, moment_at
from fenris.drives.drive import Drive
from fenris.drives.origin import Source
from fenris.drives.views.health import healthy, temperature
from fenris.drives.views.outlook import first_look_years
from fenris.drives.views.summary import ROOMY, fits_beside_name, places
from fenris.ui.document import DOT, Line, Part, Span, Tone, joined, line, muted
from fenris.ui.layout import length

SHORTEST_BAR, LONGEST_BAR = 8, 24
BESIDE_BAR = len("Wear  100% · 1.23 PB written")
WORN_PERCENT = 80
WORTH_A_FLOOR = 1.1  # times the bytes since boot, which are a floor too
NARROW = 50  # under this, "healthy" would take a row of its own


def known_lines(drive: Drive, width: int) -> Iterator[Line]:
    """Yield the drive's own figures in two lines, or in one where that fits."""
    if drive.history.lifetime_bytes is None:
        first = joined(_pace(drive))
        second = joined([_floor(drive, width), *_condition(drive, width)])
    else:
        first = [f"{size(drive.history.lifetime_bytes)} written"]
        second = joined([_rate(drive), *_condition(drive, width)])
    first = _dotted(_wear(drive, width), first)
    together = line(*_dotted(first, second))
    lines = [together] if length(together.left) <= width else [line(*first), line(*second)]
    yield from (each for each in lines if each.left)


def chief_figure(drive: Drive, width: int) -> str | None:
    """Return the one figure to show when a drive with no lifespan has a single row."""
    years = first_look_years(drive)
    if years and fits_beside_name(drive, f"likely {years}", width):
        return f"likely {years}"
    used = drive.vitals.worn
    return _rate(drive) if used is None else f"{used.text} worn"


def origin(drive: Drive, width: int) -> str:
    """Return where the drive is, and when and how it was read."""
    text = last_read(drive)
    choices = [f"{place}{DOT}{text}" for place in places(drive)] or [text]
    if drive.mount_points and len(choices) > 1:
        choices.pop()  # it takes a second row rather than name no mount point
    return next((each for each in choices if cell_len(each) <= width), choices[-1])


def last_read(drive: Drive) -> str:
    """Return when and how the drive was read. It gives a time, as an age would need repaints."""
    if drive.source is Source.DAY_FILE and drive.history.aggregates:
        last_day = drive.history.aggregates[-1].day
        return f"up to {date_of(last_day)}, from {drive.source}"
    read = moment_at(drive.history.newest or 0).astimezone()
    now = moment_at(drive.projection.evidence.now).astimezone()
    when = f"{read:%H:%M}" if read.date() == now.date() else f"{read:%Y-%m-%d %H:%M}"
    return f"read {when}, from {drive.source}"


def time_on(drive: Drive) -> str | None:
    hours = drive.power_on_hours
    return f"on for {duration(hours * HOUR)}" if hours else None


def _dotted(left: list[Part], right: list[Part]) -> list[Part]:
    return [*left, muted(DOT), *right] if left and right else left or right


def _wear(drive: Drive, width: int) -> list[Part]:
    used = drive.vitals.worn
    if used is None:
        return []
    cells = max(SHORTEST_BAR, min(LONGEST_BAR, width - BESIDE_BAR))
    filled = min(cells, math.ceil(cells * used.low / 100))
    tone = Tone.WARN if used.low >= WORN_PERCENT else Tone.ACCENT
    return ["Wear ", Span("█" * filled, tone), muted("░" * (cells - filled)), f" {used.text}"]


def _rate(drive: Drive) -> str | None:
    if (rate := drive.projection.evidence.rate) is not None:
        return daily(rate)
    return None if drive.boot_rate is None else f"{daily(drive.boot_rate)} since boot"


def _pace(drive: Drive) -> Iterator[str | None]:
    yield _rate(drive)
    if drive.since_boot is None:
        return
    written = f"{size(drive.since_boot)} written"
    if drive.projection.evidence.rate is None and drive.boot_rate is not None:
        yield f"{written} in {duration(drive.readings[-1].awake_seconds)}"
    else:
        yield f"{written} since boot"


def _floor(drive: Drive, width: int) -> str | None:
    """Return the least that the drive can have written, by its file systems' own count."""
    if not (drive.space and drive.space.written):
        return None
    if drive.space.written < WORTH_A_FLOOR * (drive.since_boot or 0):
        return None
    floor = f"at least {size(drive.space.written)} in its life"
    return f"{floor}, by its file system's count" if width >= ROOMY else floor


def _condition(drive: Drive, width: int) -> Iterator[Part]:
    yield time_on(drive)
    if drive.space and drive.space.size:
        yield f"{percent(drive.space.used / drive.space.size)} full"
    yield temperature(drive)
    if width >= NARROW:
        yield healthy(drive)
