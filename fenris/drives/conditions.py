"""A condition for each symptom, so that an alert that is open or acknowledged hides no other."""

from collections.abc import Iterator

from fenris.drift.detectors.detector import OpenAlerts
from fenris.drives.rules.health import Symptom
from fenris.drives.rules.symptoms import SymptomCause, SymptomFinding
from fenris.drives.section import AlertKind, Condition, Drive, drive_subject

# A store of format 1 has one alert for a whole drive. Only its words tell what it was about.
WORDS_OF_WHOLE_DRIVE_ALERTS = {
    Symptom.FAILING: "self-assessment is FAILED",
    Symptom.CRITICAL_WARNING: "critical warning: ",
    Symptom.SPARE_LOW: "spare blocks are down",
    Symptom.MEDIA_ERRORS: "media errors grew",
}


def health_conditions(drive: Drive, open_alerts: OpenAlerts) -> Iterator[Condition]:
    whole = drive_subject(drive)
    stored = open_alerts.get((AlertKind.DRIVE_HEALTH, whole))
    by_subject: dict[str, list[str]] = {}
    for symptom, finding in drive.symptoms.items():
        words = WORDS_OF_WHOLE_DRIVE_ALERTS.get(symptom)
        is_told = stored and words and words in stored.text
        subject = whole if is_told else whole + _topic(symptom, finding)
        by_subject.setdefault(subject, []).append(finding.text)
    for subject, said in by_subject.items():
        yield Condition(AlertKind.DRIVE_HEALTH, subject, f"{drive.title}: {'; '.join(said)}")


def _topic(symptom: Symptom, finding: SymptomFinding) -> str:
    """The drive's own warning of heat is one with `hot`, and apart from its graver warnings."""
    return Symptom.HOT if finding.cause is SymptomCause.HEAT else symptom
