"""Which rec a key means."""

from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.recs.views.queue import RecItem, current
from fenris.ui.selection import Keys


class RecKeys(Keys[RecsSection]):
    reads = RecsSection

    def noted_rec(self) -> Rec | None:
        """The rec just decided or, once the user has moved on, the selected one."""
        decided = self.runner.just_decided
        return (current(self.section, decided) if decided else None) or self.selected_rec()

    def selected_rec(self) -> Rec | None:
        """If there is none, the user has been told."""
        item = self.selected
        if not isinstance(item, RecItem):
            self.runner.toast("select a rec first", severity="warning")
            return None
        if self.runner.undoing:
            self.app.bell()  # the selection is about to move, so this key could hit either rec
            return None
        return current(self.section, item.rec)
