"""Alerts as JSON, for `status --json` and `alerts --json`."""

from fenris.alerts.receivers import Unsent
from fenris.alerts.section import AlertsSection
from fenris.alerts.store import StoredAlert
from fenris.core.times import iso, moment_at
from fenris.ui.json import Json, iso_or_none


def status(section: AlertsSection) -> Json:
    stored = (each for each in section.unacknowledged if each.id)
    return {
        "alerts": [{"id": each.id, "kind": each.kind, "text": each.text} for each in stored],
        "conditions": [found._asdict() for found in section.holding],
    }


def alert_document(alert: StoredAlert, unsent: list[Unsent]) -> Json:
    return {
        "id": alert.id,
        "kind": alert.kind,
        "text": alert.text,
        "since": iso(moment_at(alert.at)),
        "state": state_of(alert),
        "unsent": [
            {
                "receiver": each.receiver,
                "tries": each.tries,
                "failure": each.failure,
                "next_try": iso_or_none(each.next_try),
                "given_up": each.given_up,
            }
            for each in unsent
        ],
    }


def state_of(alert: StoredAlert) -> str:
    if alert.ended_at:
        return "ended"
    return "acknowledged" if alert.acknowledged_at else "open"
