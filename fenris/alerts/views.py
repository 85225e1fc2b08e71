"""Alerts. One about advice borrows the words and meanings of the row that raised it."""

from collections.abc import Iterator, Mapping

from fenris.alerts.rules import DeliveryFailure
from fenris.alerts.unsent import Unsent, by_alert
from fenris.drift.views.panel import DriftItem, drift_panel
from fenris.drift.views.view import SILENT
from fenris.drives.section import AlertKind, Condition, Door, Report, door_subject
from fenris.recs.views.meanings import rate_meanings, value_meanings
from fenris.ui.document import Block, Line, Meaning, Span, Tone, bullet, glossary, muted
from fenris.ui.panel import Item, Panel, SelectionState
from fenris.value.views.gauge import worth

ALERT = (
    "It is raised once, when its cause starts, and ends with it. Acknowledging it only quiets it; "
    "`fenris alerts ack` takes its number."
)
CAUSES = {
    AlertKind.DRIVE_HEALTH: "The drive's own health figures (SMART) show a sign of trouble.",
    AlertKind.SHORT_LIFESPAN: (
        "At its present habit, the drive reaches the writes that it is made to take within a year. "
        "That is not a failure date."
    ),
    AlertKind.STALE_DRIVE: "A drive's readings should keep coming, and have stopped.",
    AlertKind.MISSING_DRIVE: "A drive that was in this machine is no longer seen.",
    AlertKind.SILENT_FEED: f"{SILENT} Check the program that writes it.",
}
HOW_FAR = {
    DeliveryFailure.UNKNOWN_URL: "not sent to",
    DeliveryFailure.NOT_TAKEN: "not taken by",
    DeliveryFailure.PARTLY_TAKEN: "taken by only some targets of",
    DeliveryFailure.NO_ANSWER: "may not have reached",
    DeliveryFailure.INTERRUPTED: "may not have reached",
}

DriftRows = Mapping[tuple[AlertKind, str] | None, DriftItem]  # by the alert that each raises


class AlertItem(Item):
    condition: Condition
    text: str
    unsent: tuple[Unsent, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.condition.kind}/{self.condition.subject}"

    def lines(self, width: int, expanded: bool) -> list[Line]:
        found = self.condition
        if found.acknowledged:
            return [bullet(muted(f"{self.text} (acknowledged)"), mark="✓")]
        number = muted(f" (alert {found.id})") if found.id else None
        failures = [Span(f"; {sending(each)}", Tone.WARN) for each in self.unsent if each.failure]
        return [bullet(self.text, number, *failures, mark="▲", tone=Tone.BAD)]

    def gist(self, report: Report) -> SelectionState:
        return SelectionState(self.text)

    def explain(self, report: Report) -> list[Block]:
        return [glossary([*_meanings(self.condition, report), ("alert", ALERT)])]


def alert_items(report: Report) -> list[AlertItem]:
    """Return an item for each condition that holds, acknowledged or not."""
    if not report.conditions:
        return []
    rows, doors, unsent = _drift_rows(report), _doors(report), by_alert(report.unsent)
    return [
        AlertItem(found, _plain_text(found, rows, doors), tuple(unsent.get(found.id, ())))
        for found in report.conditions
    ]


def sending(unsent: Unsent) -> str:
    if unsent.failure is None:
        return f"not yet sent to receiver {unsent.receiver}"
    return f"{HOW_FAR[unsent.failure]} receiver {unsent.receiver} ({unsent.outlook})"


def plain_texts(report: Report) -> dict[tuple[str, str], str]:
    """Return the screen's words for each condition that holds, by its kind and subject."""
    return {
        (item.condition.kind, item.condition.subject): item.text for item in alert_items(report)
    }


def alerts_panel(report: Report) -> Panel:
    items = alert_items(report)
    hint = "Enter acknowledges an alert. It fires again only after its condition has ended."
    return Panel("Alerts", items, hint if items else "No alerts: nothing needs your attention.")


def _plain_text(found: Condition, rows: DriftRows, doors: Mapping[str, Door]) -> str:
    """A condition's own text is what programs read, in JSON, so it keeps its technical names."""
    door = doors.get(found.subject)
    if row := rows.get((found.kind, found.subject)):
        summary = row.summary
        return f"{summary.text}: {summary.verdict.text}; {summary.more}"
    if door and door.value and found.kind is AlertKind.DIVERGENCE:
        return f"{door.name}: its advice is followed, but loses: {worth(door.value, door.name)}"
    return found.text


def _meanings(found: Condition, report: Report) -> Iterator[Meaning]:
    if found.kind in CAUSES:
        yield "its cause", CAUSES[found.kind]
    elif row := _drift_rows(report).get((found.kind, found.subject)):
        yield from row.meanings(report)
    elif door := _doors(report).get(found.subject):
        yield from rate_meanings(door)
        yield from value_meanings(door)


def _doors(report: Report) -> dict[str, Door]:
    return {door_subject(door.name): door for door in report.doors}


def _drift_rows(report: Report) -> DriftRows:
    rows = (item for item in reversed(drift_panel(report).items) if isinstance(item, DriftItem))
    return {row.summary.alert: row for row in rows}
