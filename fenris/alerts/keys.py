"""What `enter` does to an alert."""

from fenris.core.problems import FenrisError
from fenris.core.workspace import Workspace
from fenris.drives.section import Condition, Report
from fenris.ui.runner import ActionResult


def acknowledge(workspace: Workspace, found: Condition, report: Report) -> ActionResult:
    from fenris.alerts import actions

    if all((now.kind, now.subject) != (found.kind, found.subject) for now in report.conditions):
        raise FenrisError("that alert has just ended by itself")
    before = actions.acknowledge(workspace, report, found)

    def take_back(report: Report) -> ActionResult:
        actions.undo_acknowledgement(workspace, before)
        return ActionResult("no longer acknowledged", found.text)

    return ActionResult("acknowledged", found.text, undo=take_back)
