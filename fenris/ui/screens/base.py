"""What every screen has: it survives quick resizes, and a full one has the newest Report and a
footer of the keys that apply."""

from collections.abc import Sequence

from textual import events
from textual.binding import ActiveBinding
from textual.screen import Screen
from textual.widgets import Footer

from fenris.core.report import Report
from fenris.ui.keys import NO_KEY
from fenris.ui.panel import Item
from fenris.ui.runner import ActionRunner

ALWAYS_OFFERED = ("help", "quit", "back")
KEY_GAP = 2


class SteadyScreen(Screen[None]):
    """A screen that ignores outdated resizes. Textual answers a new size with another `Resize`, so
    with two sizes in its queue it would flip between them for ever."""

    def on_resize(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default().stop()


class ReportScreen(SteadyScreen):
    """A full screen, with the newest Report and a footer of the keys that apply."""

    def __init__(self, report: Report, runner: ActionRunner) -> None:
        super().__init__()
        self.report = report
        self.runner = runner
        self.footer = Footer(compact=True, show_command_palette=False)
        self._offered: Sequence[str] = ()

    @property
    def selected(self) -> Item | None:
        return None

    def on_mount(self) -> None:
        self.show(self.report)

    def on_resize(self, event: events.Resize) -> None:
        self.refresh_bindings()

    def take(self, report: Report) -> None:
        """Show a Report that has just arrived."""
        self.show(report)

    def show(self, report: Report) -> None:
        self.report = report

    def action_undo(self) -> None:
        self.runner.undo()

    def offer(self, actions: Sequence[str]) -> None:
        """Name these in the footer. The other keys still work, or say why they don't."""
        if actions != self._offered:
            self._offered = actions
            self.refresh_bindings()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The keys that the footer lists. Where they don't fit, the least useful are dropped, and
        help and quit stay."""
        first_keys = {each.binding.id: each for each in reversed(super().active_bindings.values())}
        offered = [first_keys[id_] for id_ in self._offered if id_ in first_keys]
        offered = [each for each in offered if not each.binding.key.startswith(NO_KEY)]
        spare = [each for each in offered if each.binding.id not in ALWAYS_OFFERED]
        while spare and sum(map(self._width_of, offered)) > self.size.width:
            offered.remove(spare.pop())
        return {each.binding.key: each for each in offered}

    def _width_of(self, active: ActiveBinding) -> int:
        key = self.app.get_key_display(active.binding)
        return len(f"{key} {active.binding.description}") + KEY_GAP
