"""Starting and acknowledging alerts."""

from fenris.alerts import store
from fenris.alerts.receivers import receivers_of
from fenris.alerts.section import AlertsSection
from fenris.alerts.store import StoredAlert
from fenris.core.conditions import Condition
from fenris.core.problems import FenrisError
from fenris.core.text import one_line
from fenris.core.times import seconds
from fenris.core.workspace import Workspace


def start(workspace: Workspace, section: AlertsSection, found: Condition) -> None:
    """Store an alert for the condition, owed to every receiver, unless one is already open."""
    to = list(receivers_of(section.settings))
    if to and section.as_of:
        to = list(store.AS_OF)
    with workspace.state.writing() as db:
        store.start(db, found.kind, found.subject, one_line(found.text), seconds(section.now), to)


def acknowledge(workspace: Workspace, section: AlertsSection, found: Condition) -> StoredAlert:
    """Acknowledge the condition's alert, and return that alert as it was before."""
    start(workspace, section, found)
    with workspace.state.writing() as db:
        for stored in store.load(db):
            is_its_own = (stored.kind, stored.subject) == (found.kind, found.subject)
            if is_its_own and store.acknowledge(db, stored.id, seconds(workspace.now())):
                return stored
    raise FenrisError("that alert has been acknowledged already")


def undo_acknowledgement(workspace: Workspace, before: StoredAlert) -> None:
    with workspace.state.writing() as db:
        store.unacknowledge(db, before)


def acknowledge_id(workspace: Workspace, id_: int) -> None:
    with workspace.state.writing() as db:
        if not store.acknowledge(db, id_, seconds(workspace.now())):
            raise FenrisError(f"there is no open alert {id_}; `fenris alerts` lists them")
