"""The table of programs that write, a row for each."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from rich.cells import cell_len, set_cell_size

from fenris.core.figures import MB, daily, per_second, size
from fenris.core.text import one_line
from fenris.core.times import DAY
from fenris.core.workspace import Workspace
from fenris.drives.section import DrivesSection
from fenris.ui.document import Block, Line, Page, Span, Tone, glossary, line, muted
from fenris.ui.layout import cut
from fenris.ui.panel import Item, SelectionState
from fenris.writers.rules.next_steps import next_step
from fenris.writers.rules.pace import Pace, WriterPace, steady_order
from fenris.writers.rules.shares import UNATTRIBUTED
from fenris.writers.views.detail import writer_page
from fenris.writers.views.meanings import TOO_EARLY, writer_meanings
from fenris.writers.views.order import Order
from fenris.writers.views.paths import file_list

NARROWEST_NAME, WIDEST_NAME = 12, 30
NAME_STEP = 6
NARROWEST_FILES = 16
WORTH_A_ROW = MB  # since boot, for a program that writes nothing now
ANY_DRIVE = "unknown"


FIGURES: dict[Order, Callable[[WriterPace], float]] = {
    Order.KEPT_UP: lambda writer: writer.least_kept_up,
    Order.NOW: lambda writer: writer.now,
    Order.SINCE_BOOT: lambda writer: writer.since_boot or 0,
}
# In the order in which they give way to the files where room is short, the last first.
COLUMN_WIDTHS = {Order.NOW: 11, Order.KEPT_UP: 13, Order.SINCE_BOOT: 12}


@dataclass(frozen=True)
class Columns:
    """What all the rows share."""

    order: Order
    longest_name: int
    has_drive: bool

    def row(self, name: Span, figures: dict[Order, str], drive: str, width: int) -> list[Span]:
        """All but the files."""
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

    def gist(self, section: DrivesSection) -> SelectionState:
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
    """A shell's script is what tells it from others, and comes last in its name."""
    name = one_line(name)
    if cell_len(name) > width:
        name = name.removeprefix("commands of ").removeprefix("commands ")
    return set_cell_size(cut(name, width), width)


def _kept_up(writer: WriterPace) -> str:
    if writer.is_early:
        return TOO_EARLY
    return daily(writer.kept_up * DAY) if writer.kept_up else ""


def writer_items(pace: Pace, order: Order, before: Sequence[Item] = ()) -> list[WriterItem]:
    """`before` are the rows as they stood, which these keep to as far as they can."""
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
    """For `fenris top`: only those that wrote while it watched."""
    active = pace._replace(writers=tuple(writer for writer in pace.writers if writer.bytes))
    items = writer_items(active, Order.KEPT_UP)
    if items:
        yield items[0].columns.heading(width, sorted_mark="")
    for item in items:
        yield from item.lines(width, expanded=False)
