"""Starting and acknowledging alerts."""

from fenris.alerts import store as alerts
from fenris.alerts.receivers import receivers_of
from fenris.alerts.section import AlertsSection
from fenris.alerts.store import StoredAlert
from fenris.core.conditions import Condition
from fenris.core.problems import FenrisError
from fenris.core.text import one_line
from fenris.core.times import seconds
from fenris.core.workspace import Workspace


def start(workspace: Workspace, section: AlertsSection, found: Condition) -> None:
    to = list(receivers_of(section.settings))
    if to and section.as_of:
        to = list(alerts.AS_OF)
    with workspace.state.writing() as db:
        alerts.start(db, found.kind, found.subject, one_line(found.text), seconds(section.now), to)


def acknowledge(workspace: Workspace, section: AlertsSection, found: Condition) -> StoredAlert:
    """Gives the alert as it was before."""
    start(workspace, section, found)
    with workspace.state.writing() as db:
        for stored in alerts.load(db):
            is_its_own = (stored.kind, stored.subject) == (found.kind, found.subject)
            if is_its_own and alerts.acknowledge(db, stored.id, seconds(workspace.now())):
                return stored
    raise FenrisError("that alert has been acknowledged already")


def undo_acknowledgement(workspace: Workspace, before: StoredAlert) -> None:
    with workspace.state.writing() as db:
        alerts.unacknowledge(db, before)


def acknowledge_id(workspace: Workspace, id_: int) -> None:
    with workspace.state.writing() as db:
        if not alerts.acknowledge(db, id_, seconds(workspace.now())):
            raise FenrisError(f"there is no open alert {id_}; `fenris alerts` lists them")
