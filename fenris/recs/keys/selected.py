"""Which rec a key acts on, and whether it is still the rec that the user saw.

A prompt may have been open for a long time, and a file may be newer than the Report.
"""

from collections.abc import Callable

from fenris.core.problems import FenrisError
from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.recs.store.file import RecFile
from fenris.recs.views.queue import RecItem, current
from fenris.ui.screens.items import Keys


class RecKeys(Keys[RecsSection]):
    """The base of the keys that act on a rec."""

    reads = RecsSection

    def noted_rec(self) -> Rec | None:
        """Return the rec just decided or, once the user has moved on, the selected one."""
        decided = self.runner.just_decided
        return (current(self.section, decided) if decided else None) or self.selected_rec()

    def selected_rec(self) -> Rec | None:
        """Return the selected rec. If there is none, tell the user and return None."""
        item = self.selected
        if not isinstance(item, RecItem):
            self.runner.toast("select a rec first", severity="warning")
            return None
        if self.runner.undoing:
            self.app.bell()  # the selection is about to move, so this key could hit either rec
            return None
        return current(self.section, item.rec)


def still_there(section: RecsSection, rec: Rec) -> Rec:
    """Return the rec as this Report has it. Raise if it is gone."""
    if (found := current(section, rec)) is None:
        raise FenrisError(f"{rec.id} is gone or can't be read; nothing was written")
    return found


def as_seen(section: RecsSection, rec: Rec) -> Rec:
    """Return the rec as this Report has it. Raise if its advice has changed, there or in its
    file."""
    found, door = still_there(section, rec), section.door(rec.door)
    is_same = _advice(found) == _advice(rec)
    if is_same and door and found.path:
        saved = RecFile.of(found, door.spec.settings.statuses).rec
        # A paired rec may have its title from its row, so the file's alone can't be compared.
        is_same = saved.body_checksum == found.body_checksum
        is_same &= bool(found.row_id) or saved.title == found.title
    if not is_same:
        raise FenrisError(f"the text of {rec.id} has just changed; read it, and try again")
    return found


def form_check(rec: Rec) -> Callable[[RecsSection], None]:
    """Return a check for a form's answer, which raises if the rec has changed meanwhile.

    It raises once for each change, so the user can submit what was typed again."""

    def check(section: RecsSection) -> None:
        nonlocal rec
        seen, rec = rec, still_there(section, rec)
        if _advice(seen) != _advice(rec):
            raise FenrisError("the rec's text has changed meanwhile; enter again saves this")
        if _remarks(seen) != _remarks(rec):
            raise FenrisError("its note or outcome has changed meanwhile; enter again saves this")

    return check


def _advice(rec: Rec) -> tuple[str, int]:
    return rec.title, rec.body_checksum


def _remarks(rec: Rec) -> tuple[object, ...]:
    return rec.state.note, rec.outcome_value, rec.drift_after
