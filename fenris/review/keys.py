"""The key that makes a rec of the cross-door advice."""

from functools import partial

from fenris.core.problems import FenrisError
from fenris.core.workspace import Workspace
from fenris.drives.section import Report
from fenris.recs.views.marks import rec_key
from fenris.ui.runner import ActionResult
from fenris.ui.selection import ItemScreen


class AdviceKeys(ItemScreen):
    def make_advice_rec(self) -> None:
        self.runner.perform(partial(_make_rec, self.runner.workspace, self.report))


def _make_rec(workspace: Workspace, seen: Report, report: Report) -> ActionResult:
    from fenris.review.advice_rec import rec_of_advice, take_back

    if seen.advice and report.advice and seen.advice.advice.key != report.advice.advice.key:
        raise FenrisError("the overall advice has just changed; read it, and try again")
    rec, made = rec_of_advice(workspace, report)
    if made is None:
        return ActionResult(
            f"this advice is already a rec in the area {rec.door}", rec.title, rec_key(rec)
        )

    def undo(later: Report) -> ActionResult:
        take_back(workspace, later, rec.door, made)
        return ActionResult("removed the rec", rec.title)

    return ActionResult(f"made a rec in the area {rec.door}", rec.title, rec_key(rec), undo)
