"""The screen that holds the panels, and the keys that move about in it."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from fenris.app import overview
from fenris.app.monitor.dashboard import Dashboard
from fenris.app.monitor.session import Session
from fenris.core.keymap import KEYS
from fenris.core.report import Report
from fenris.recs.views.queue import DECIDING, OlderItem, RecItem
from fenris.trades.section import TradesSection
from fenris.trades.views.trade import trade_keys
from fenris.ui import keys
from fenris.ui.hold import SelectionChange
from fenris.ui.panel import Item
from fenris.ui.runner import ActionRunner
from fenris.ui.screens.items import ITEM_ACTIONS, ItemScreen
from fenris.ui.screens.overlays import DetailScreen, HelpScreen, PageScreen
from fenris.ui.screens.prompts import Field, Form
from fenris.ui.widgets.item_list import ALL_THE_WAY, ItemList
from fenris.writers.rules.pace import Pace
from fenris.writers.section import WritersSection
from fenris.writers.ticker import RESTING_SECONDS

# The journal's key for removing a trade is, here, the one that dismisses a rec.
BOUND_ELSEWHERE = (*ITEM_ACTIONS, *keys.APP_ACTIONS, "remove_trade")


class MainScreen(ItemScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bindings(*(id_ for id_ in KEYS if id_ not in BOUND_ELSEWHERE)),
        *(Binding(str(number), f"go_to({number})", priority=True) for number in range(1, 6)),
    ]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (76, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    AUTO_FOCUS = ""

    def __init__(self, report: Report, runner: ActionRunner, session: Session) -> None:
        super().__init__(report, runner)
        self._session = session
        self.dashboard = Dashboard(report)
        self.is_untouched = True  # by any key or click
        self._awaited: ItemList | None = None  # a panel that went while it had the focus

    def compose(self) -> ComposeResult:
        yield from (self.dashboard, self.footer)

    @property
    def selected(self) -> Item | None:
        return self.focused.selected if isinstance(self.focused, ItemList) else None

    @property
    def listed(self) -> Sequence[Item]:
        return self.focused.items if isinstance(self.focused, ItemList) else ()

    @property
    def selected_drive(self) -> Item | None:
        return self.dashboard.drives.selected

    def show(self, report: Report) -> None:
        super().show(report)
        self.redraw()
        seconds = RESTING_SECONDS if report.as_of else report.settings.drives.live_seconds
        is_ticking = report[WritersSection].is_live and not self.dashboard.is_paused
        self._session.tick_every(seconds if is_ticking else None)

    def show_pace(self, pace: Pace) -> None:
        if not self.dashboard.is_paused:  # one may have been on its way
            with self.watching() if self.focused is self.dashboard.live.writers else nullcontext():
                self.dashboard.live.show_pace(pace)

    def redraw(self, select: str | None = None) -> None:
        """Draw the panels again, and select the rec whose key is `select`."""
        dashboard = self.dashboard
        dashboard.show(self.report, hidden=self.runner.pending)
        if select:
            dashboard.queue.select(select)
        self._place_focus()
        self._offer_keys()

    def follow_action(self, select: str | None, is_refused: bool) -> None:
        """Redraw after the user's own action. If a refusal moves the selection back, hold the next
        key."""
        before = self.selected
        self.redraw(select)
        if self.runner.pending:
            self.dashboard.queue.stay()
        if is_refused and before and self.selected and before.key != self.selected.key:
            self.start_hold(
                SelectionChange("the key before was refused, so its rec is selected again")
            )
        elif select and not is_refused and self.focused is self.dashboard.queue:
            self.hold.end()

    def _place_focus(self) -> None:
        """Keep the focus on a visible list, and give it back to a list that has returned."""
        lists, focused = self.dashboard.lists, self.focused
        if self.is_untouched:  # recs that are only rows arrive after the first screen
            self.set_focus(self.dashboard.first_list, scroll_visible=False)
        elif self._awaited in lists:
            self.set_focus(self._awaited, scroll_visible=False)
            self._awaited = None
        elif focused not in lists:
            if isinstance(focused, ItemList):
                self._awaited = self._awaited or focused
            self.set_focus(self.dashboard.first_list, scroll_visible=False)

    def _move_on(self) -> None:
        """Forget the last decision and any awaited panel, as the user has turned to something
        else."""
        self.runner.just_decided = None
        self._awaited = None

    def _relist(self) -> None:
        """Redraw after the user has hidden items, which the selection then does not wait for."""
        self.redraw()
        for items in self.dashboard.lists:
            items.stay()

    def after_making(self) -> None:
        self.set_focus(self.dashboard.queue)

    def on_resize(self, event: events.Resize) -> None:
        self.call_after_refresh(self.redraw)

    def on_descendant_focus(self) -> None:
        self._offer_keys()

    def on_item_list_selected(self) -> None:
        self._offer_keys()

    async def on_item_list_opened(self) -> None:
        await self.action_detail()

    def on_click(self) -> None:
        self._move_on()

    def _offer_keys(self) -> None:
        """Name in the footer the keys that apply to the selection, the most useful first."""
        item, report, dashboard = self.selected, self.report, self.dashboard
        offered = ["back"] if dashboard.filter else []
        trading = (
            trade_keys(report[TradesSection], item.rec)[:1] if isinstance(item, RecItem) else []
        )
        if trading:
            trading.append("trades")
        if isinstance(item, RecItem) and item.rec.state.disposition:
            offered += [*trading, "outcome", "note", "undo", "detail", "review", "filter"]
        elif isinstance(item, RecItem):
            offered += [*DECIDING, "undo", *trading, "detail", "review"]
            offered += ["filter", "note", "new_rec"]
        elif self.focused is None:
            offered.append("new_rec")
        elif self.focused is dashboard.queue:
            offered += ["new_rec", "undo", "decided"]
        if item and not isinstance(item, RecItem):
            offered += ["detail", *item.actions(report[item.reads])]
        if (
            report[TradesSection].all
            and not trading
            and self.focused in (dashboard.queue, dashboard.doors)
        ):
            offered.append("trades")
        if self.focused is dashboard.live.writers:
            offered += ["sort", "pause"]
        if not isinstance(item, RecItem) and overview.has_recs(report):
            offered.append("review")
        if len(dashboard.lists) > 1:
            offered.append("panel")
        if not report.settings.demo and not overview.has_advice(report):
            offered.append("demo")
        self.offer([*offered, "help", "quit"])

    async def action_filter(self) -> None:
        field = Field(
            "filter",
            self.dashboard.filter,
            "an id, or words of a title, door, signal, drive, program or file",
        )
        await self.app.push_screen(Form("Filter", [field], self._filter, typing=self._filter))

    def _filter(self, text: str) -> None:
        self.runner.just_decided = None
        self.dashboard.filter = text.strip()
        self._relist()

    def action_back(self) -> None:
        self.app.clear_notifications()
        self._filter("")

    def action_decided(self) -> None:
        self.dashboard.shows_decided = not self.dashboard.shows_decided
        self._relist()

    def action_down(self, step: int = 1) -> None:
        self._move_on()
        if isinstance(self.focused, ItemList):
            self.focused.action_move(step)

    def action_up(self) -> None:
        self.action_down(-1)

    def action_first(self) -> None:
        self.action_down(-ALL_THE_WAY)

    def action_last(self) -> None:
        self.action_down(ALL_THE_WAY)

    def action_panel(self) -> None:
        self._awaited = None
        self.focus_next(ItemList)

    def action_go_to(self, number: int) -> None:
        if number <= len(self.dashboard.lists):
            self._awaited = None
            self.set_focus(self.dashboard.lists[number - 1])

    def action_sort(self) -> None:
        self.dashboard.live.sort_by_next()

    def action_pause(self) -> None:
        self.dashboard.is_paused = not self.dashboard.is_paused
        self.show(self.report)

    async def action_detail(self) -> None:
        self.runner.just_decided = None
        if isinstance(self.selected, OlderItem):
            self.dashboard.shows_older = not self.dashboard.shows_older
            self.redraw()
        elif self.selected:
            await self.app.push_screen(DetailScreen.over(self, self.selected))

    async def action_review(self) -> None:
        from fenris.review.views.page import ReviewItem

        self.runner.just_decided = None
        item = ReviewItem(self._session.past_reader())
        await self.app.push_screen(DetailScreen(self.report, self.runner, item))

    async def action_alerts(self) -> None:
        from fenris.alerts.screen import AlertScreen

        await self.app.push_screen(AlertScreen(self.report, self.runner))

    async def action_trades(self) -> None:
        from fenris.trades.screens.journal import JournalScreen

        self.runner.just_decided = None
        await self.app.push_screen(JournalScreen(self.report, self.runner))

    async def action_import_trades(self) -> None:
        await self.action_trades()
        await self.app.screen.run_action("import_trades")

    async def action_problems(self) -> None:
        await self.app.push_screen(PageScreen(self.report, self.runner, overview.problems))

    async def action_help(self) -> None:
        await self.app.push_screen(HelpScreen(self.report, self.runner, self.selected))

    async def action_theme(self) -> None:
        await self.app.run_action("flip_theme")

    async def action_demo(self) -> None:
        await self.app.run_action("leave_for_demo")

    def action_quit(self) -> None:
        self.app.exit()
