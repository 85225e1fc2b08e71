"""Each drive's pace: what it comes to, and its moving graph."""

from collections.abc import Iterator, Sequence

from fenris.core import figures
from fenris.core.figures import MB, duration, per_second, significant, size
from fenris.core.times import DAY, YEAR_DAYS
from fenris.drives.drive import Drive
from fenris.drives.lookup import drive_at
from fenris.drives.section import DrivesSection
from fenris.ui.document import Line, Part, Span, Tone, line, muted, sparkline, strong
from fenris.ui.layout import first_fitting, length
from fenris.writers.rules.pace import DrivePace, Pace

LOWEST_TOP = MB  # a second: an idle drive's noise must not look like work
SHORTEST_SPARK, LONGEST_SPARK = 8, 40
AXIS_WIDTH = len("100 MB/s ")
WORRYING_YEARS = 5


def drive_name(drive: DrivePace, section: DrivesSection) -> str:
    known = drive_at(section, drive.device)
    return known.title if known else drive.name


def graph_lines(pace: Pace, section: DrivesSection, width: int, height: int) -> Iterator[Line]:
    """Every drive gets a row while there are rows, and those that are written share the rest."""
    if not pace.drives:
        yield line(muted("no drive shows a count of writes here"))
    busiest = sorted(pace.drives, key=lambda drive: -drive.kept_up)[:height]
    graphed = [drive for drive in busiest if drive.bytes] or busiest[:1]
    rows = (height - len(busiest)) // max(1, len(graphed))
    for drive in pace.drives:
        if drive in graphed and rows:
            yield pace_line(drive, pace, section, width)
            yield from _graph(drive.rates, width, rows)
        elif drive in busiest:
            yield _with_spark(drive, pace, section, width)


def pace_line(drive: DrivePace, pace: Pace, section: DrivesSection, width: int) -> Line:
    since_boot = muted(f"{size(drive.since_boot)} since boot, {duration(pace.uptime)} ago")
    right: list[Part] = ["  ", since_boot]  # one space would join the two into one sentence
    choices = [line(*parts, right=right) for parts in _sentences(drive, pace, section)]
    fitting = first_fitting(choices, width) or choices[-1]
    return fitting._replace(crop=True, drop_right=True)


def _with_spark(drive: DrivePace, pace: Pace, section: DrivesSection, width: int) -> Line:
    said = pace_line(drive, pace, section, width - SHORTEST_SPARK - 1)
    cells = max(SHORTEST_SPARK, min(LONGEST_SPARK, width - length(said.left) - 1))
    rates = drive.rates[-cells:]
    return Line(said.left, (Span(sparkline(rates, _top(rates)), Tone.ACCENT),), crop=True)


def _sentences(drive: DrivePace, pace: Pace, section: DrivesSection) -> list[Sequence[Part]]:
    """Ways to say it, the longest first."""
    name = None
    if len(pace.drives) > 1:
        name = strong(f"{drive.device.removeprefix('/dev/')} {drive_name(drive, section)}  ")
    device = strong(f"{drive.device.removeprefix('/dev/')} ") if name else None
    if not drive.kept_up:
        quiet = muted(
            f"nothing written in {duration(pace.seconds)}" if pace.seconds else "measuring…"
        )
        return [(name, quiet), (device, quiet)]
    if drive.early_bytes:
        seen = strong(f"{size(drive.early_bytes)} in {duration(pace.seconds)}")
        early = muted(": too early for a daily pace")
        return [(name, seen, early), (device, seen, early), (device, seen)]
    known, a_day = drive_at(section, drive.device), drive.kept_up * DAY
    rate, daily = strong(per_second(drive.kept_up)), f". Kept up, that is {size(a_day)} a day"
    days = known.projection.lifespan_if(a_day) if known else None
    if days is None:
        cost = brief = Span(_of_capacity(a_day, known))
    else:
        tone = Tone.WARN if days < WORRYING_YEARS * YEAR_DAYS else Tone.PLAIN
        left = figures.lifespan(days)
        cost = Span(f", and {left} left" if days else f"; it is {left}", tone)
        brief = Span(f", {figures.lifespan(days, short=True)} left", tone)
    short = f": {figures.daily(a_day)}"
    return [
        (name, rate, daily, cost),
        (device, rate, daily, cost),
        (device, rate, short, cost),
        (device, rate, short, None if days is None else brief),
    ]


def _of_capacity(a_day: float, drive: Drive | None) -> str:
    """What can be said with no endurance."""
    if drive is None or not drive.capacity or a_day < drive.capacity / 100:
        return ""
    times = a_day / drive.capacity
    if times >= 1.5:
        return f", {significant(times, 2)} times the drive's size"
    return f", {times:.0%} of the drive's size"


def _graph(rates: Sequence[float], width: int, rows: int) -> Iterator[Line]:
    cells = max(1, width - AXIS_WIDTH)
    rates = rates[-cells:]
    top = _top(rates)
    for row in reversed(range(rows)):
        label = {0: "0", rows - 1: per_second(top)}.get(row, "")
        bars = sparkline(rates, top, row, rows).rjust(cells)
        yield line(muted(f"{label} ".rjust(AXIS_WIDTH)), Span(bars, Tone.ACCENT), crop=True)


def _top(rates: Sequence[float]) -> float:
    return figures.rounded_up(max(LOWEST_TOP, *rates, 0))
