"""One-time changes to stored data that need no new format of the state database."""

import re

from fenris.core.conditions import AlertKind
from fenris.core.state.database import Connection, insert, select
from fenris.drives.rules.symptoms import Symptom

# A warning of heat alone is filed under `hot`, apart from the drive's graver warnings.
HEAT_ALONE = "temperature out of range(;|$)"
TOPICS_BY_WORDS = {
    "self-assessment is FAILED": Symptom.FAILING,
    f"critical warning: (?!{HEAT_ALONE})": Symptom.CRITICAL_WARNING,
    f"critical warning: {HEAT_ALONE}": Symptom.HOT,
    "spare blocks are down": Symptom.SPARE_LOW,
    "media errors grew": Symptom.MEDIA_ERRORS,
}


def split_whole_drive_alerts(db: Connection) -> None:
    """Give each symptom of an open format-1 health alert an alert of its own.

    Format 1 kept one alert for a whole drive, and only its text tells which symptoms it covered.
    The first symptom keeps the row. The others get copies that count as sent, so that no receiver
    is told twice and an acknowledgement still holds.
    """
    where = "WHERE kind = :kind AND ended_at IS NULL AND subject LIKE 'drive/%/'"
    for alert in list(select(db, "alerts", where, kind=AlertKind.DRIVE_HEALTH)):
        subjects = [
            alert["subject"] + topic
            for words, topic in TOPICS_BY_WORDS.items()
            if re.search(words, alert["text"])
        ]
        if not subjects:
            continue
        first, *others = subjects
        db.execute("UPDATE OR IGNORE alerts SET subject = ? WHERE id = ?", (first, alert["id"]))
        for subject in others:
            copy = {**alert, "id": None, "subject": subject, "unsent": "[]"}
            insert(db, "alerts", copy, "IGNORE")
