"""A condition for each symptom, so that an alert that is open or acknowledged hides no other."""

from collections.abc import Iterator, Sequence

from fenris.alerts.store import OpenAlerts, StoredAlerts
from fenris.core import figures
from fenris.core.conditions import AlertKind, Condition
from fenris.core.context import Context
from fenris.core.times import DAY, local_minute, moment_at
from fenris.drives.drive import Drive, drive_subject
from fenris.drives.rules.confidence import Fact
from fenris.drives.rules.health import Symptom
from fenris.drives.rules.symptoms import SymptomCause, SymptomFinding
from fenris.drives.stale_conditions import stale_conditions
from fenris.drives.store import presence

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


def drive_conditions(context: Context, drives: Sequence[Drive]) -> tuple[Condition, ...]:
    open_alerts = context[StoredAlerts].open

    def build() -> tuple[Condition, ...]:
        found: list[Condition] = []
        for drive in drives:
            if drive.missing_since is not None:
                found.append(_missing(drive, drive.missing_since))
            elif not drive.retired:
                found += [*health_conditions(drive, open_alerts), *_of_drive(drive)]
        return tuple(found)

    own = context.memoized("drives' conditions", (drives, open_alerts), build)
    return (*own, *stale_conditions(context, drives))


def _missing(drive: Drive, since: int) -> Condition:
    gone = f"{drive.title} has been missing since {local_minute(moment_at(since))}"
    text = f"{gone}: check it and its cables, or acknowledge this if you took it out"
    return Condition(AlertKind.MISSING_DRIVE, presence.subject(drive.id, since), text)


def _of_drive(drive: Drive) -> Iterator[Condition]:
    if drive.spins:
        return
    subject = drive_subject(drive)
    if drive.is_short_lived:
        days, rate = drive.projection.lifespan_days or 0, drive.projection.evidence.rate or 0
        left = f"has {figures.lifespan(days)} left at {figures.daily(rate)}"
        text = f"{drive.title} {left if days else 'is past its endurance'}"
        yield Condition(AlertKind.SHORT_LIFESPAN, subject, text)
    if drive.is_remote and Fact.STALE in drive.projection.facts:
        age = figures.count(drive.projection.evidence.age // DAY, "day")
        yield Condition(AlertKind.STALE_DRIVE, subject, f"{drive.title} has sent nothing for {age}")
