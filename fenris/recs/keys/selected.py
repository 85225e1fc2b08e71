"""Which rec a key acts on, and whether it is still the rec that the user saw.

A prompt may have been open for a long time, and a file may be newer than the Report.
"""

from collections.abc import Callable

from fenris.core.problems import FenrisError
from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.recs.store.file import RecFile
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


def still_there(section: RecsSection, rec: Rec) -> Rec:
    if (found := current(section, rec)) is None:
        raise FenrisError(f"{rec.id} is gone or can't be read; nothing was written")
    return found


def as_seen(section: RecsSection, rec: Rec) -> Rec:
    """The rec as this Report has it, if it still gives the same advice. It reads the file."""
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
    """For a form's answer. It refuses each change once, and the form keeps what was typed."""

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
