"""The action rate panel: a gauge for each door, and whether cross-door advice is unlocked."""

from collections.abc import Iterator, Sequence

from fenris.core.figures import percent
from fenris.core.workspace import Workspace
from fenris.drift.detectors.corpus import CORPUS
from fenris.drives.section import CrossDoor, Door, Report
from fenris.recs.rules.action_rate import GREEN_FROM, UNLOCK_DISPOSITIONS, WINDOW_DAYS, Unlock
from fenris.recs.views.meanings import door_meanings
from fenris.review.views.advice import ALL_WELL, RULE, AdviceItem, advice_lines
from fenris.ui.document import Block, Line, Page, Span, Tone, glossary, line, muted
from fenris.ui.panel import Item, Panel, SelectionState
from fenris.value.views.gauge import door_lines

NAME_WIDTH = 14
UNLOCK_RULE = (
    "Overall advice compares the areas, so it waits until each one's own is followed: some area "
    f"has a rate, every rate is {percent(GREEN_FROM)} or more, and {UNLOCK_DISPOSITIONS} recs "
    "have been decided. Generators read this as meta_unlocked in `fenris status --json`."
)


class DoorItem(Item):
    door: Door
    name_width: int

    @property
    def key(self) -> str:
        return self.door.name

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        return door_lines(self.door, self.name_width, width, expanded)

    def explain(self, report: Report) -> list[Block]:
        return [glossary(door_meanings(self.door))]

    def page(self, workspace: Workspace, report: Report) -> Page | None:
        from fenris.value.views.detail import door_page

        door = report.door(self.key)
        return door_page(door, report) if door else None

    def actions(self, report: Report) -> Sequence[str]:
        from fenris.value.views.proposals import weight_actions

        door = report.door(self.key)
        return weight_actions(door) if door else []

    def gist(self, report: Report) -> SelectionState | None:
        if (door := report.door(self.key)) is None:
            return None
        proposed = [proposal.move for proposal in door.proposals]
        return SelectionState(door.name, (proposed, [revert.move for revert in door.reverts]))


class UnlockItem(AdviceItem):
    unlock: Unlock
    advice: CrossDoor | None
    key = "/unlock"

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        yield _unlock_line(self.unlock)
        if self.advice:
            advice, evidence = self.advice
            why = muted(f": {evidence[0]}") if expanded else None
            yield line("  ", Span(f"see to {advice.door} first", Tone.WARN), why, hang=2)
        elif self.unlock.unlocked and expanded:
            yield line("  ", muted(ALL_WELL), hang=2)

    def explain(self, report: Report) -> list[Block]:
        return [glossary([("unlocked", UNLOCK_RULE), ("the advice", RULE)])]

    def page(self, workspace: Workspace, report: Report) -> Page:
        rules = [line(), line(muted(RULE)), line(), line(muted(UNLOCK_RULE))]
        return Page("Overall advice", [*advice_lines(report), *rules])


def doors_panel(report: Report) -> Panel:
    doors = [door for door in report.doors if door.recs or door.name not in report.drift[CORPUS]]
    name_width = min(NAME_WIDTH, max((len(door.name) for door in doors), default=0))
    items: list[Item] = [DoorItem(door, name_width) for door in doors]
    if report.unlock.applies and items:
        items.append(UnlockItem(report.unlock, report.advice))
    # A door with another window than the title's says so on its own line.
    windows = {door.spec.window_days for door in doors}
    days = windows.pop() if len(windows) == 1 else WINDOW_DAYS
    return Panel(f"Action rate, {days} days", items)


def _unlock_line(unlock: Unlock) -> Line:
    if unlock.unlocked:
        return line(Span("overall advice unlocked", Tone.GOOD))
    causes = []
    if not unlock.rated:
        causes.append("no area has a rate yet")
    if unlock.below_green:
        causes.append(f"{', '.join(unlock.below_green)} under {percent(GREEN_FROM)}")
    if unlock.dispositioned < UNLOCK_DISPOSITIONS:
        causes.append(f"{unlock.dispositioned} decided, needs {UNLOCK_DISPOSITIONS}")
    return line(muted(f"overall advice locked: {'; '.join(causes)}"), hang=2)
