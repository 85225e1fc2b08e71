"""The panels of the main screen. The Dashboard decides which are shown, and fenris.tcss lays them
out."""

from collections.abc import Collection

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.events import DescendantFocus

from fenris.app import overview
from fenris.core.report import Report
from fenris.drives.section import DrivesSection
from fenris.drives.views.panel import drives_panel
from fenris.recs.section import RecsSection
from fenris.recs.views.queue import OlderItem, RecItem, recs_panel
from fenris.ui.document import line, muted
from fenris.ui.keys import shown
from fenris.ui.panel import Item, Panel
from fenris.ui.widgets.item_list import ItemList
from fenris.ui.widgets.text import Lines
from fenris.writers.screen import LivePanel
from fenris.writers.section import WritersSection

NOTICES_SHOWN = 2
ROWS_BESIDE_BARS, TALLEST_BARS = 9, 5


class Dashboard(Vertical):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.drives = ItemList("drives", spaced=True).add_class("panel")
        self.live = LivePanel(report[DrivesSection], self._matches)
        self.queue = ItemList("queue", one_line=True)
        self.doors = ItemList("doors").add_class("panel")
        self.drift = ItemList("drift", stays_at_top=True).add_class("panel")
        self.filter = ""
        self.is_paused = False
        self.shows_older = False
        self.shows_decided = False
        self._report = report
        self._queue_hint = ""
        self._recs = Vertical(self.queue, Lines(id="preview"), id="recs", classes="panel")

    def compose(self) -> ComposeResult:
        yield from (Lines(id="header"), Lines(id="notices"))
        with Container(id="columns"):
            yield Vertical(self.drives, self.live, self._recs, id="left")
            yield Vertical(self.doors, self.drift, id="right")
        yield Container(Lines(id="greeting"), id="welcome")
        yield Lines(id="folded")

    @property
    def lists(self) -> list[ItemList]:
        """The lists that are on the screen, in the order of their numbers."""
        every = self.drives, self.live.writers, self.queue, self.doors, self.drift
        return [items for items in every if items.frame.display]

    @property
    def first_list(self) -> ItemList | None:
        """The list that starts with the focus."""
        wanted = [self.live.writers, self.queue]
        if overview.has_advice(self._report):
            wanted.reverse()
        return next((items for items in (*wanted, *self.lists) if items in self.lists), None)

    def show(self, report: Report, hidden: Collection[str]) -> None:
        """Fill the panels from a Report, without the `hidden` recs, whose decisions are still being
        saved."""
        self._report = report
        has_recs = overview.has_recs(report)
        older = self.shows_older or bool(self.filter)
        recs = recs_panel(report[RecsSection], older=older, decided=self.shows_decided)
        recs = recs._replace(items=[item for item in recs.items if item.key not in hidden])
        drives = drives_panel(
            report[DrivesSection],
            removed=self.shows_decided,
            bar_rows=self._bar_rows(has_recs),
            brief=has_recs or report[WritersSection].is_live,
        )
        doors, drift = overview.advice_panels(report)
        self._queue_hint = f"nothing matches “{self.filter}”" if self.filter else recs.hint

        self.drives.display = bool(drives.items)
        self.live.display = report[WritersSection].is_live
        self._recs.display = has_recs
        self.doors.display = bool(doors.items)
        self.drift.display = bool(drift.items)
        self._fill(self.drives, self._filtered(drives))
        self._fill(self.queue, self._filtered(recs))
        self._fill(self.doors, doors)
        self._fill(self.drift, drift)
        self._entitle(
            self.live.writers, overview.live_title(report, self.is_paused, bool(self.filter))
        )
        self.live.show_report(report[DrivesSection])
        self._show_around()
        self._preview_later()

    @on(ItemList.Selected, "#queue")
    @on(Lines.Resized, "#preview")
    def _preview_later(self) -> None:
        """Show the preview after the selection has been painted, because Markdown is slow to
        render."""
        self.call_after_refresh(self._show_preview)

    def _bar_rows(self, has_recs: bool) -> int:
        """Return the height of the drives' bars, which grow into any spare room."""
        if self.screen.has_class("-narrow") or self._report[WritersSection].is_live:
            return 1
        room = self.app.size.height // 2 if has_recs else self.app.size.height
        spare = room // max(1, len(self._report[DrivesSection].ssds)) - ROWS_BESIDE_BARS
        return max(1, min(TALLEST_BARS, spare))

    def _fill(self, items: ItemList, panel: Panel) -> None:
        self._entitle(items, panel.title)
        items.show(panel.items)

    def _entitle(self, items: ItemList, title: str) -> None:
        """Set a panel's title, after the number of the key that leads to it."""
        lists = self.lists
        if items in lists and len(lists) > 1:
            title = f"{lists.index(items) + 1} {title}"
        if items.frame.border_title != title:
            items.frame.border_title = title

    def _show_around(self) -> None:
        report, keys = self._report, shown(self._report.settings.keys)
        is_empty = not self.lists
        self._give_room()
        self.query_one("#left").display = (
            self.drives.display or self.live.display or self._recs.display
        )
        notices = report.notices[:NOTICES_SHOWN]
        self._lines("header").show([overview.header(report, keys)])
        self._lines("notices").show(overview.notice(text, keys["problems"]) for text in notices)
        self._lines("greeting").show(overview.welcome(report, keys["demo"]) if is_empty else ())
        self._lines("folded").show(overview.hints(report))

    @on(DescendantFocus)
    def _give_room(self) -> None:
        """Set the classes by which fenris.tcss gives the most room to the panel in use."""
        focused = self.screen.focused
        in_use = focused if focused in (self.queue, self.live.writers) else self.first_list
        # All at once, as each change has every style below worked out again.
        self.update_classes(
            {
                "-empty": not self.lists,
                "-two-columns": self.doors.display or self.drift.display,
                "-drives-alone": not self._recs.display
                and not self._report[WritersSection].is_live,
                "-no-drift": not self.drift.display,
                "-live-first": self.live.display and in_use is self.live.writers,
                "-recs-first": self.live.display and in_use is self.queue,
            },
            update=self.screen.is_mounted,  # a new screen works them all out as it appears
        )

    def _matches(self, item: Item) -> bool:
        wanted = self.filter.casefold().split()
        return not wanted or all(word in item.search_text().casefold() for word in wanted)

    def _filtered(self, panel: Panel) -> Panel:
        if not self.filter:
            return panel
        return Panel(f"{panel.title} · filtered", list(filter(self._matches, panel.items)))

    def _show_preview(self) -> None:
        item, preview = self.queue.selected, self._lines("preview")
        if isinstance(item, RecItem | OlderItem):
            preview.show(item.preview(self._report[RecsSection], *preview.size))
        else:
            preview.show([line(muted(self._queue_hint))])

    def _lines(self, id_: str) -> Lines:
        return self.query_one(f"#{id_}", Lines)
