"""The action rate panel, which has a gauge for each door."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fenris.core.workspace import Workspace
from fenris.drift.section import CORPUS
from fenris.recs.rules.action_rate import WINDOW_DAYS
from fenris.ui.document import Block, Line, Page, glossary
from fenris.ui.panel import Item, Panel, SelectionState
from fenris.value.section import ValuedDoor, ValueSection
from fenris.value.views.gauge import door_lines, door_meanings

NAME_WIDTH = 14


@dataclass(frozen=True)
class DoorItem(Item):
    reads = ValueSection
    door: ValuedDoor
    name_width: int

    @property
    def key(self) -> str:
        return self.door.name

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        return door_lines(self.door, self.name_width, width, expanded)

    def explain(self, section: ValueSection) -> list[Block]:
        return [glossary(door_meanings(self.door))]

    def page(self, workspace: Workspace, section: ValueSection) -> Page | None:
        from fenris.value.views.detail import door_page

        door = section.door(self.key)
        return door_page(door, section) if door else None

    def actions(self, section: ValueSection) -> Sequence[str]:
        if (door := section.door(self.key)) is None:
            return []
        answering = ["approve", "reject"] if door.proposals else []
        return [*answering, "revert"] if door.reverts else answering

    def selection_state(self, section: ValueSection) -> SelectionState | None:
        if (door := section.door(self.key)) is None:
            return None
        proposed = [proposal.move for proposal in door.proposals]
        return SelectionState(door.name, (proposed, [revert.move for revert in door.reverts]))


def doors_panel(section: ValueSection) -> Panel:
    doors = [door for door in section.doors if door.recs or door.name not in section.drift[CORPUS]]
    name_width = min(NAME_WIDTH, max((len(door.name) for door in doors), default=0))
    items: list[Item] = [DoorItem(door, name_width) for door in doors]
    # A door with another window than the title's says so on its own line.
    windows = {door.spec.window_days for door in doors}
    days = windows.pop() if len(windows) == 1 else WINDOW_DAYS
    return Panel(f"Action rate, {days} days", items)
