"""Preference drift: the trends of each door's action rate and fit."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from fenris.alerts.store import OpenAlerts
from fenris.core.conditions import AlertKind, Condition, door_condition, door_subject
from fenris.core.context import Context
from fenris.core.result import Result
from fenris.drift.detectors.detector import Detector, undecided
from fenris.drift.rules.preference import PERIOD, PERIODS, Preference, preference
from fenris.drift.rules.states import Drift
from fenris.recs.reading import SLIDE
from fenris.recs.rules.action_rate import decided_within
from fenris.recs.rules.rec import ACTED, Disposition
from fenris.recs.section import Door, RecsSection


def _measure(context: Context) -> Result[dict[str, Preference]]:
    def of(door: Door) -> Preference:
        key, build = ("preference", door.spec.name), partial(_preference, door, context.now)
        return context.memoized(key, (door.recs,), build, lambda _: context.now + SLIDE)

    return Result({door.spec.name: of(door) for door in context[RecsSection].doors})


def _preference(door: Door, now: datetime) -> Preference:
    decided = decided_within(door.recs, now, PERIODS * PERIOD.days)
    answered = [rec for rec in decided if rec.state.disposition is not Disposition.DISMISSED]
    actions = [(rec.moment, rec.state.disposition in ACTED) for rec in answered]
    fits = [(rec.moment, rec.state.fit) for rec in decided if rec.state.fit]
    return preference(actions, fits, now)


def _conditions(by_door: dict[str, Preference], open_alerts: OpenAlerts) -> Iterator[Condition]:
    kind = AlertKind.PREFERENCE_DRIFT
    for door, found in by_door.items():
        if found.action_rate.is_alarming((kind, door_subject(door)) in open_alerts):
            fall = -100 * float(found.action_rate.slope or 0)
            text = f"the action rate is falling by {fall:.0f} points a week"
            yield door_condition(kind, door, text)
        elif found.action_rate.state is Drift.INSUFFICIENT_DATA:
            yield from undecided(open_alerts, kind, door_subject(door))


PREFERENCE = Detector("preference", _measure, _conditions)
