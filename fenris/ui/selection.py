"""A screen on which one item is selected, and which holds a key that was not aimed at it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from fenris.drives.section import Report
from fenris.recs.rules.rec import Rec
from fenris.recs.views.queue import DECIDING, RecItem, current
from fenris.ui.hold import CursorView, Hold, SelectionChange, shift_between
from fenris.ui.panel import Item
from fenris.ui.runner import ActionRunner
from fenris.ui.screens.base import ReportScreen

NEARBY = 3


class ItemScreen(ReportScreen):
    CHANGING: ClassVar[Sequence[str]] = (
        *DECIDING,
        *("note", "outcome", "edit", "make_rec"),
        *("approve", "reject", "revert"),
        *("log_trade", "close_trade", "link_trade", "remove_trade"),
    )

    def __init__(self, report: Report, runner: ActionRunner) -> None:
        super().__init__(report, runner)
        self.hold = Hold()
        self._acted_on: str | None = None

    @property
    def listed(self) -> Sequence[Item]:
        """The selected item, and those around it."""
        return ()

    def on_screen_resume(self) -> None:
        if self.is_active:
            self.hold.come_into_view()

    def take(self, report: Report) -> None:
        with self.watching():
            super().take(report)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around a change that no key has just asked for."""
        before = self._sight()
        yield
        is_users_own = self.runner.undoing or (self.runner.running and before.key == self._acted_on)
        if not is_users_own and (shift := shift_between(before, self._sight())):
            self.start_hold(shift)

    def start_hold(self, shift: SelectionChange) -> None:
        self.hold.start(shift, is_in_view=self.is_active)

    def admits(self, action: str) -> bool:
        """If not, the user has been told why."""
        if action not in self.CHANGING:
            return True
        key = self.selected.key if self.selected else None
        if cause := self.hold.cause_for(key):
            self.hold.note_held_key()
            self.runner.toast(f"{cause}; look, then press the key again", "Not done", "warning")
            return False
        self._acted_on = key
        return True

    def _sight(self) -> CursorView:
        if (item := self.selected) is None:
            return CursorView()
        keys = [each.key for each in self.listed]
        at = keys.index(item.key) if keys else 0
        nearby = keys[max(0, at - NEARBY) : at + NEARBY + 1]
        return CursorView(item.key, item.gist(self.report), nearby, keys)

    @property
    def selected_drive(self) -> Item | None:
        return self.selected

    def before_deciding(self) -> None:
        """Called once a key is about to decide or snooze the selected rec."""

    def after_making(self) -> None:
        """Called once a new rec is there, and about to be selected."""

    def noted_rec(self) -> Rec | None:
        """The rec just decided or, once the user has moved on, the selected one."""
        decided = self.runner.just_decided
        return (current(self.report, decided) if decided else None) or self.selected_rec()

    def selected_rec(self) -> Rec | None:
        """If there is none, the user has been told."""
        item = self.selected
        if not isinstance(item, RecItem):
            self.runner.toast("select a rec first", severity="warning")
            return None
        if self.runner.undoing:
            self.app.bell()  # the selection is about to move, so this key could hit either rec
            return None
        return current(self.report, item.rec)
