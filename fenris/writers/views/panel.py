"""The live panel's lines: a table of the programs that write, and a graph for each drive."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import ceil

from rich.cells import cell_len, set_cell_size

from fenris.core import figures
from fenris.core.figures import MB, daily, duration, per_second, significant, size
from fenris.core.text import one_line
from fenris.core.times import DAY, YEAR_DAYS
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.lookup import drive_at
from fenris.drives.section import DrivesSection
from fenris.ui.document import (
    Block,
    Line,
    Page,
    Part,
    Span,
    Tone,
    glossary,
    line,
    muted,
    sparkline,
    strong,
)
from fenris.ui.layout import cut, first_fitting, length
from fenris.ui.panel import Item, SelectionState
from fenris.writers.rules.next_steps import next_step
from fenris.writers.rules.pace import DrivePace, Pace, WriterPace, steady_order
from fenris.writers.rules.shares import UNATTRIBUTED
from fenris.writers.views.detail import TOO_EARLY, file_list, writer_meanings, writer_page

NARROWEST_NAME, WIDEST_NAME = 12, 30
NAME_STEP = 6
NARROWEST_FILES = 16
WORTH_A_ROW = MB  # since boot, for a program that writes nothing now
ANY_DRIVE = "unknown"

LOWEST_TOP = MB  # bytes a second, so that an idle drive's noise does not look like work
SHORTEST_SPARK, LONGEST_SPARK = 8, 40
AXIS_WIDTH = len("100 MB/s ")
WORRYING_YEARS = 5


class Order(StrEnum):
    """What the writers can be sorted by. Each value is the heading of its column."""

    KEPT_UP = "kept up"
    NOW = "now"
    SINCE_BOOT = "since boot"
    NAME = "program"

    @property
    def following(self) -> "Order":
        orders = list(Order)
        return orders[(orders.index(self) + 1) % len(orders)]


FIGURES: dict[Order, Callable[[WriterPace], float]] = {
    Order.KEPT_UP: lambda writer: writer.least_kept_up,
    Order.NOW: lambda writer: writer.now,
    Order.SINCE_BOOT: lambda writer: writer.since_boot or 0,
}
# Where room is short, the columns are dropped from the last to the first.
COLUMN_WIDTHS = {Order.NOW: 11, Order.KEPT_UP: 13, Order.SINCE_BOOT: 12}


@dataclass(frozen=True)
class Columns:
    """The layout that all rows of the table share."""

    order: Order
    longest_name: int
    has_drive: bool

    def row(self, name: Span, figures: dict[Order, str], drive: str, width: int) -> list[Span]:
        """Return the cells of a row, up to its files."""
        name_width = max(NARROWEST_NAME, min(self.longest_name, WIDEST_NAME, width // 4))
        cells = [name._replace(text=_fitted(name.text, name_width))]
        if self.has_drive:
            cells.append(muted(f" {drive:<{len(ANY_DRIVE)}}"))
        room = width - NARROWEST_FILES - sum(cell_len(cell.text) for cell in cells)
        shown: list[Order] = []
        for column in sorted(COLUMN_WIDTHS, key=lambda column: column is not self.order):
            room -= COLUMN_WIDTHS[column]
            if room >= 0 or not shown:
                shown.append(column)
        tone = Tone.MUTED if name.tone is Tone.MUTED else Tone.PLAIN
        cells += [Span(figures[c].rjust(w), tone) for c, w in COLUMN_WIDTHS.items() if c in shown]
        return [*cells, Span("  ")]

    def heading(self, width: int, *, sorted_mark: str = "▾") -> Line:
        labels = {order: sorted_mark + order if order is self.order else order for order in Order}
        cells = self.row(muted(labels[Order.NAME]), labels, "drive", width)
        return line(*cells, muted("files"), crop=True)


@dataclass(frozen=True)
class WriterItem(Item):
    """One program's row in the live table."""

    reads = DrivesSection
    writer: WriterPace
    columns: Columns

    @property
    def key(self) -> str:
        return self.writer.key

    def lines(self, width: int, expanded: bool) -> list[Line]:
        writer = self.writer
        figures = {
            Order.NOW: per_second(writer.now) if writer.now else "",
            Order.KEPT_UP: _kept_up(writer),
            Order.SINCE_BOOT: size(writer.since_boot) if writer.since_boot else "",
        }
        is_named = writer.name != UNATTRIBUTED
        name = Span(writer.name, Tone.STRONG if writer.bytes and is_named else Tone.MUTED)
        drive = (writer.drive or ANY_DRIVE).removeprefix("/dev/")
        cells = self.columns.row(name, figures, drive, width)
        if writer.files:
            room = width - sum(cell_len(cell.text) for cell in cells)
            cells.append(Span(file_list(writer.files, room)))
        elif not is_named:
            cells.append(muted("no program can be named"))
        return [line(*cells, crop=True)]

    def explain(self, section: DrivesSection) -> list[Block]:
        return [glossary(writer_meanings(self.writer))]

    def page(self, workspace: Workspace, section: DrivesSection) -> Page:
        return writer_page(workspace, section, self.writer)

    def actions(self, section: DrivesSection) -> Sequence[str]:
        actions = [] if self.writer.name == UNATTRIBUTED else ["make_rec"]
        return [*actions, "copy"] if self.copyable(section) else actions

    def selection_state(self, section: DrivesSection) -> SelectionState:
        return SelectionState(self.writer.name)

    def copyable(self, section: DrivesSection) -> Sequence[str]:
        writer = self.writer
        if writer.name != UNATTRIBUTED:
            paths = [shlex.quote(one_line(file.path)) for file in writer.files]
            return [*paths[:4], *next_step(writer.name, writer.files).commands]
        commands = section.writers.blind_spot.commands if section.writers.blind_spot else ()
        return [" && ".join(commands)] if commands else []

    def search_text(self) -> str:
        return " ".join([self.writer.name, *(file.path for file in self.writer.files)])


def _fitted(name: str, width: int) -> str:
    """Fit a name to its column. "commands of" goes first, since the script's name says more."""
    name = one_line(name)
    if cell_len(name) > width:
        name = name.removeprefix("commands of ").removeprefix("commands ")
    return set_cell_size(cut(name, width), width)


def _kept_up(writer: WriterPace) -> str:
    if writer.is_early:
        return TOO_EARLY
    return daily(writer.kept_up * DAY) if writer.kept_up else ""


def writer_items(pace: Pace, order: Order, before: Sequence[Item] = ()) -> list[WriterItem]:
    """Return the table's rows, keeping as far as possible to their order in `before`."""
    writers = [w for w in pace.writers if w.bytes or (w.since_boot or 0) >= WORTH_A_ROW]
    if order is Order.NAME:
        writers.sort(key=lambda writer: writer.name.casefold())
    else:
        writers = steady_order([item.key for item in before], writers, FIGURES[order])
    longest = max((cell_len(writer.name) for writer in writers), default=0)
    # The column only widens in steps, or every new name would move all the figures.
    stepped = NAME_STEP * ceil(longest / NAME_STEP)
    columns = Columns(order, stepped, len(pace.drives) > 1)
    return [WriterItem(writer, columns) for writer in writers]


def table_lines(pace: Pace, width: int) -> Iterator[Line]:
    """Yield the table for `fenris top`, with only the programs that wrote while it watched."""
    active = pace._replace(writers=tuple(writer for writer in pace.writers if writer.bytes))
    items = writer_items(active, Order.KEPT_UP)
    if items:
        yield items[0].columns.heading(width, sorted_mark="")
    for item in items:
        yield from item.lines(width, expanded=False)


def drive_name(drive: DrivePace, section: DrivesSection) -> str:
    known = drive_at(section, drive.device)
    return known.title if known else drive.name


def graph_lines(pace: Pace, section: DrivesSection, width: int, height: int) -> Iterator[Line]:
    """Yield a line for each drive that fits, and graphs of the busy ones in the rows left."""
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
    sentence = pace_line(drive, pace, section, width - SHORTEST_SPARK - 1)
    cells = max(SHORTEST_SPARK, min(LONGEST_SPARK, width - length(sentence.left) - 1))
    rates = drive.rates[-cells:]
    return Line(sentence.left, (Span(sparkline(rates, _top(rates)), Tone.ACCENT),), crop=True)


def _sentences(drive: DrivePace, pace: Pace, section: DrivesSection) -> list[Sequence[Part]]:
    """Return the ways to state a drive's pace, the longest first."""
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
    """Compare a day's writes with the drive's size, for a drive with no known endurance."""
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
