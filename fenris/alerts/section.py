"""The causes for alert. Each has a subject that stays the same while its figures move."""

from collections.abc import Iterator, Sequence

from fenris.core import figures
from fenris.core.context import Context
from fenris.core.times import DAY, local_minute, moment_at
from fenris.drift.detectors.detector import DriftFindings
from fenris.drift.section import DETECTORS
from fenris.drives.conditions import health_conditions
from fenris.drives.rules.confidence import Fact
from fenris.drives.section import (
    AlertKind,
    Condition,
    Door,
    Drive,
    door_condition,
    door_subject,
    drive_subject,
)
from fenris.drives.stale_conditions import stale_conditions
from fenris.drives.store import presence
from fenris.recs.rules.action_rate import RateBand
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.value.rules.value import Amounts, Value, ValueKind

RED_ANSWERS_NEEDED = 5


def conditions(
    context: Context, drives: Sequence[Drive], doors: Sequence[Door], drift: DriftFindings
) -> tuple[Condition, ...]:
    """The drives' come first, then each door's together, then the rest."""
    open_alerts = {(a.kind, a.subject): a for a in context.stored.alerts if a.ended_at is None}
    stale = list(stale_conditions(context, drives))

    def with_alert(found: Condition) -> Condition:
        if alert := open_alerts.get((found.kind, found.subject)):
            return found._replace(id=alert.id, acknowledged=alert.acknowledged_at is not None)
        return found

    def build() -> tuple[Condition, ...]:
        of_drives: list[Condition] = []
        for drive in drives:
            if drive.missing_since is not None:
                of_drives.append(_missing(drive, drive.missing_since))
            elif not drive.retired:
                of_drives += [*health_conditions(drive, open_alerts), *_of_drive(drive)]
        others = [found for door in doors for found in _of_door(door)]
        begun = {key: a for key, a in open_alerts.items() if moment_at(a.at) <= context.now}
        for detector in DETECTORS:
            others += detector.conditions(drift[detector], begun)
        places = {door_subject(door.name): place for place, door in enumerate(doors)}
        others.sort(key=lambda found: places.get(found.subject, len(places)))
        return tuple(map(with_alert, of_drives + stale + others))

    return context.section("conditions", (drives, stale, doors, drift, open_alerts), build)


def amount(value: Value, door: str, part: Amounts | None = None) -> str:
    """A door's value, or one rec's, in the unit of its kind."""
    amounts = part or value.totals
    if value.kind is ValueKind.PNL or value.is_mixed:
        return figures.monies(amounts)
    figure = amounts[None]
    sign = "+" if figure > 0 else ""
    if value.kind is ValueKind.OUTCOME and door == STORAGE_DOOR:
        return sign + figures.daily(figure)
    return sign + figures.significant(figure, 3)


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


def _of_door(door: Door) -> Iterator[Condition]:
    if door.diverges and door.value:
        text = f"its advice is followed, but its value is {amount(door.value, door.name)}"
        yield door_condition(AlertKind.DIVERGENCE, door.name, text)
    if door.rate.band is RateBand.RED and door.rate.answered >= RED_ANSWERS_NEEDED:
        text = f"only {door.rate.acted} of {door.rate.answered} recs were acted on"
        yield door_condition(AlertKind.RED_BAND, door.name, text)
