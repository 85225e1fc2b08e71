"""What has moved between two Reports that are a week apart."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from fenris.alerts.store import StoredAlert
from fenris.core.conditions import MODEL_SUBJECTS, AlertKind, door_subject
from fenris.core.times import DAY, day_of, moment_at
from fenris.drift.detectors.caution import CAUTION
from fenris.drift.detectors.corpus import CORPUS
from fenris.drift.detectors.model import MODEL
from fenris.drift.detectors.preference import PREFERENCE
from fenris.drift.rules.states import Drift
from fenris.drives.drive import Drive
from fenris.drives.rules.history import rate
from fenris.recs.rules.action_rate import WEEK_DAYS, ActionRate, action_rate
from fenris.review.rules.week import WRITE_DAYS_NEEDED, Period, closed_in, rate_moved, writes_moved
from fenris.review.section import ReviewSection
from fenris.trades.rules.trade import by_currency, trades_by_rec

DORMANT, ACTIVE = "dormant", "active"
QUIET = (Drift.INSUFFICIENT_DATA, Drift.STABLE, DORMANT)


class RateMove(NamedTuple):
    door: str
    before: ActionRate
    after: ActionRate


class ValueMove(NamedTuple):
    """A door's P&L over all time, in one currency."""

    door: str
    currency: str | None
    before: float
    after: float


class DetectorTarget(NamedTuple):
    """One thing that a detector gives a state."""

    detector: str
    about: str
    alert: tuple[AlertKind, str] | None = None  # the kind and subject of its alert


class StateMove(NamedTuple):
    watched: DetectorTarget
    before: str
    after: str


class AlertMove(NamedTuple):
    kind: str
    subject: str
    text: str
    began_at: datetime | None  # None if it was not stored
    ended_at: datetime | None


class WritesMove(NamedTuple):
    """In bytes a day."""

    drive: Drive
    before: Fraction
    after: Fraction


def rate_moves(section: ReviewSection, week: Period) -> Iterator[RateMove]:
    for door in section.value.doors:
        before = action_rate(door.recs, week.start, door.spec.window_days)
        if rate_moved(before, door.rate):
            yield RateMove(door.name, before, door.rate)


def value_moves(section: ReviewSection, week: Period) -> Iterator[ValueMove]:
    for door in section.value.doors:
        linked = trades_by_rec(door.recs, section.trades.all)
        trades = [trade for of_rec in linked.values() for trade in of_rec]
        before = by_currency(trade for trade in trades if not week.holds(trade.exit_at))
        after = by_currency(trades)
        for currency, change in by_currency(closed_in(trades, week)).items():
            if change:
                yield ValueMove(door.name, currency, before.get(currency, 0.0), after[currency])


def state_moves(section: ReviewSection, earlier: ReviewSection) -> Iterator[StateMove]:
    """Going from one quiet state to another is no news."""
    states, earlier_states = _states(section), _states(earlier)
    for watched, after in states.items():
        unknown = DORMANT if watched.detector == CAUTION.name else Drift.INSUFFICIENT_DATA
        before = earlier_states.get(watched, unknown)
        if before != after and not (before in QUIET and after in QUIET):
            yield StateMove(watched, before, after)


def _states(section: ReviewSection) -> dict[DetectorTarget, str]:
    states: dict[DetectorTarget, str] = {}
    accuracy, caution = section.drift[MODEL], section.drift[CAUTION]
    for model in accuracy.models if accuracy else ():
        alert = AlertKind.MODEL_DRIFT, MODEL_SUBJECTS + "/".join(model.key)
        states[DetectorTarget(MODEL.name, str(model.key), alert)] = model.state
    for door, trends in section.drift[PREFERENCE].items():
        alert = AlertKind.PREFERENCE_DRIFT, door_subject(door)
        of_rate = DetectorTarget(PREFERENCE.name, f"{door}'s action rate", alert)
        of_fit = DetectorTarget(PREFERENCE.name, f"{door}'s fit")
        for watched, trend in ((of_rate, trends.action_rate), (of_fit, trends.fit)):
            states[watched] = Drift.STABLE if trend.within_noise else trend.state
    for door, shift in section.drift[CORPUS].items():
        alert = AlertKind.EMBEDDING_SHIFT, door_subject(door)
        states[DetectorTarget(CORPUS.name, door, alert)] = shift.state
    if caution:
        states[DetectorTarget(CAUTION.name, "HOLD")] = ACTIVE if caution.is_active else DORMANT
    return states


def alert_moves(
    section: ReviewSection, earlier: ReviewSection, stored: Sequence[StoredAlert], week: Period
) -> Iterator[AlertMove]:
    """The stored alerts that began or ended, and new conditions that nothing has stored yet."""
    open_now = set()
    for alert in stored:
        began, ended = moment_at(alert.at), moment_at(alert.ended_at) if alert.ended_at else None
        if began <= week.end and (ended is None or ended > week.end):
            open_now.add((alert.kind, alert.subject))
            ended = None
        if week.holds(began) or week.holds(ended):
            yield AlertMove(alert.kind, alert.subject, alert.text, began, ended)
    known = open_now | {(found.kind, found.subject) for found in earlier.alerts.holding}
    for found in section.alerts.holding:
        if (found.kind, found.subject) not in known:
            yield AlertMove(found.kind, found.subject, found.text, None, None)


def writes_moves(section: ReviewSection) -> Iterator[WritesMove]:
    today = day_of(section.now)
    for drive in section.savings.drives.ssds:
        before, after = _week_before(drive, today - WEEK_DAYS), _week_before(drive, today)
        if before is not None and after is not None and writes_moved(before, after):
            yield WritesMove(drive, before, after)


def _week_before(drive: Drive, day: int) -> Fraction | None:
    days = [each for each in drive.history.aggregates if day - WEEK_DAYS <= each.day < day]
    return rate(days) if sum(each.span for each in days) >= WRITE_DAYS_NEEDED * DAY else None
