"""The live panel's widget. Ticks come straight here, without a new Report."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical

from fenris.drives.section import DrivesSection
from fenris.ui.document import line, muted
from fenris.ui.panel import Item
from fenris.ui.widgets.item_list import MARGINS, ItemList
from fenris.ui.widgets.text import Lines
from fenris.writers.rules.pace import Pace
from fenris.writers.views.detail import preview
from fenris.writers.views.panel import Order, WriterItem, graph_lines, writer_items


class LivePanel(Vertical):
    def __init__(self, section: DrivesSection, matches: Callable[[Item], bool]) -> None:
        super().__init__(id="live", classes="panel")
        self.writers = ItemList("writers", one_line=True, stays_at_top=True)
        self._section = section
        self._matches = matches
        self._pace: Pace | None = None
        self._order = Order.KEPT_UP
        self._items: Sequence[WriterItem] = ()
        self._graphs = Lines([line(muted("looking…"))], id="graphs")
        self._heading = Lines(id="heading")
        self._about = Lines(id="about")

    def compose(self) -> ComposeResult:
        yield from (self._graphs, self._heading, self.writers, self._about)

    def show_report(self, section: DrivesSection) -> None:
        self._section = section
        self._draw()

    def show_pace(self, pace: Pace) -> None:
        self._pace = pace
        self._items = writer_items(pace, self._order, self._items)
        self._draw()

    def sort_by_next(self) -> None:
        self._order, self._items = self._order.following, ()
        if self._pace:
            self.show_pace(self._pace)

    def on_lines_resized(self) -> None:
        self._draw()

    def on_item_list_selected(self) -> None:
        self._draw_about()

    def _draw(self) -> None:
        if self._pace is None:
            return
        if self._graphs.size:
            self._graphs.show(graph_lines(self._pace, self._section, *self._graphs.size))
        self.writers.show([item for item in self._items if self._matches(item)])
        if self.writers.items:
            self._heading.show([self._items[0].columns.heading(self.size.width - MARGINS)])
        else:
            self._heading.show([line(muted("no program is seen writing"), crop=True)])
        self._draw_about()

    def _draw_about(self) -> None:
        item, size = self.writers.selected, self._about.size
        if isinstance(item, WriterItem) and size:
            self._about.show(preview(item.writer, self._section, *size))
        else:
            self._about.show(())
