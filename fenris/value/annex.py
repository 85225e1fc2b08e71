"""What the doors' value adds to the list of alerts."""

from collections.abc import Iterable
from dataclasses import dataclass

from fenris.alerts.views import AlertAnnex
from fenris.core.conditions import AlertKind, Condition, door_subject
from fenris.ui.document import Meaning
from fenris.value.section import ValuedDoor, ValueSection
from fenris.value.views.gauge import worth
from fenris.value.views.meanings import rate_meanings, value_meanings


@dataclass(frozen=True)
class DoorAlerts(AlertAnnex):
    """An alert about a door borrows the words and meanings of its gauge."""

    section: ValueSection

    def text(self, found: Condition) -> str | None:
        door = self._door(found)
        if door and door.value and found.kind is AlertKind.DIVERGENCE:
            return f"{door.name}: its advice is followed, but loses: {worth(door.value, door.name)}"
        return None

    def meanings(self, found: Condition) -> Iterable[Meaning]:
        door = self._door(found)
        return (*rate_meanings(door), *value_meanings(door)) if door else ()

    def _door(self, found: Condition) -> ValuedDoor | None:
        doors = self.section.doors
        return next((door for door in doors if door_subject(door.name) == found.subject), None)
