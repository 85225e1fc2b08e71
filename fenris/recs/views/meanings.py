"""What the words and figures of recs and doors mean. On screen, a door is an area."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from fenris.core.figures import count, percent, percent_range
from fenris.drives.section import Door
from fenris.recs.rules.action_rate import DISPOSITIONS_NEEDED, GREEN_FROM, YELLOW_FROM
from fenris.recs.rules.queue import (
    OVERDUE_AFTER,
    Precedence,
    is_back_from_snooze,
    is_overdue,
    must_decide,
    precedence,
)
from fenris.recs.rules.rec import STORAGE_DOOR, Rec, Status
from fenris.ui.document import Meaning, words
from fenris.value.rules.value import ValueKind
from fenris.value.views.gauge import insufficient, rate_text, worth

REC = "A recommendation: one piece of advice, for you to act on, skip or dismiss."
AREA = "An area of advice, with its own recs. Commands and settings call it a door."
ACTION_RATE = (
    "Recs that you acted on, out of those acted on or skipped. Dismissed, snoozed and open recs "
    "are in neither part."
)
BANDS = (
    f"Green from the tick ┃ at {percent(GREEN_FROM)}, red under {percent(YELLOW_FROM)}, and yellow "
    "between. Short of green, the advice is not followed: mend whatever writes it."
)
FIT = "Your rating of how well a rec fitted, from 1 (badly) to 5, given when you act on it."
SIGNAL = "A reason that a rec gives for itself."
DRIFT_SCORE = "How far things are from their target: 0 is on it, and more is further off."
ORDER = (
    f"Recs snoozed twice, then those open over {OVERDUE_AFTER.days} days, then the higher drift "
    "score, then the newer."
)
OLDER = (
    "They have waited longer than the period that their area's action rate counts, so they share "
    "one row. Enter lists them."
)
VALUES = {
    ValueKind.PNL: "the profit or loss of all closed trades linked to its recs",
    ValueKind.OUTCOME: "the sum of all its recs' outcomes",
    ValueKind.DRIFT: "the fall in drift score after all its recs",
}
SAVED = "the writes a day that your fixes saved, each measured a week later"
DIVERGENCE = "You follow this advice, and following it loses: look at what writes it."


def age(rec: Rec, today: date) -> str:
    """Of its decision, once it has one."""
    since, word = (rec.moment, "ago") if rec.state.disposition else (rec.created_at, "old")
    days = (today - since.date()).days
    return f"{days}d {word}" if days > 0 else "today"


def why_first(queue: Sequence[Rec], now: datetime) -> str | None:
    """What puts the first before the second. One alone needs no reason."""
    if len(queue) < 2:
        return None
    rec = queue[0]
    causes = {
        Precedence.SNOOZED_TWICE: _snoozes(rec),
        Precedence.OVERDUE: f"open over {OVERDUE_AFTER.days} days",
        Precedence.DRIFT_SCORE: f"furthest off target (drift score {rec.drift_score or 0:g})",
        Precedence.NEWER: "the newest",
        None: "as urgent as the next",
    }
    cause = precedence(rec, queue[1], now)
    # What it shares with the second still puts it before the rest.
    if must_decide(rec) and cause is not Precedence.SNOOZED_TWICE:
        return f"{causes[Precedence.SNOOZED_TWICE]}, and {causes[cause]}"
    if is_overdue(rec, now) and cause not in (Precedence.SNOOZED_TWICE, Precedence.OVERDUE):
        return f"{causes[Precedence.OVERDUE]}, and {causes[cause]}"
    return causes[cause]


def rec_meanings(rec: Rec, now: datetime, first_because: str | None) -> Iterator[Meaning]:
    yield "rec", REC
    yield rec.door, AREA
    yield from _state_meanings(rec, now)
    if rec.confidence:
        yield f"confidence {rec.confidence}", "How sure its author says it is. It moves no rec up."
    if rec.drift_score is not None:
        yield f"drift score {rec.drift_score:g}", f"Its author's figure. {DRIFT_SCORE}"
    if rec.signals:
        yield "signal", f"{SIGNAL} It has {', '.join(rec.signals)}."
    if first_because:
        yield "listed first", f"{first_because.capitalize()}."
    if rec.state.is_waiting(now):
        yield "the order", ORDER


def _state_meanings(rec: Rec, now: datetime) -> Iterator[Meaning]:
    state, days = rec.state, age(rec, now.date())
    if state.disposition:
        yield days, f"It was decided on {rec.moment:%Y-%m-%d}: {words(state.disposition)}."
        if state.fit:
            yield f"{state.fit}/5", FIT
        return
    late = f"After {OVERDUE_AFTER.days} days it moves up the queue, but it has no deadline."
    yield days, f"It was written on {rec.created_at:%Y-%m-%d}. {late}"
    if state.is_snoozed(now):
        yield "snoozed", f"It comes back on {state.snoozed_until:%Y-%m-%d}, and counts in no rate."
    elif state.status is Status.ACTED:
        yield "acted, but how?", "It is marked acted, and counts once you say how, or skip it."
    elif must_decide(rec):
        yield "decide now", f"It is back, and was {_snoozes(rec)}."
    elif is_back_from_snooze(rec, now):
        yield "back from snooze", "You put it off, and that time is up."


def _snoozes(rec: Rec) -> str:
    times = rec.state.snooze_count
    return "snoozed twice" if times == 2 else f"snoozed {times} times"


def door_meanings(door: Door) -> Iterator[Meaning]:
    yield door.name, AREA
    yield from rate_meanings(door)
    yield f"{len(door.waiting):,} unanswered", "Its recs that wait for your decision."
    if door.rate.dismissed:
        rejected = f"Advice that you rejected in the last {door.spec.window_days} days."
        yield f"{door.rate.dismissed} dismissed", rejected
    yield from value_meanings(door)
    if door.proposals:
        proposed = count(len(door.proposals), "proposed weight")
        yield proposed, "A change in how much a signal counts. Nothing moves until you approve it."
    if door.signals:
        yield "signal", f"{SIGNAL} The detail has each one's record."
        yield "fit", FIT
    if door.composite.value is not None:
        mean = "It is the weighted mean of the parts of the newest rec's score (drift_composite)."
        yield f"drift score {door.composite.value:.2f}", f"{DRIFT_SCORE} {mean}"


def rate_meanings(door: Door) -> Iterator[Meaning]:
    rate, period = door.rate, f"the last {door.spec.window_days} days"
    if rate.rate is None or rate.interval is None:
        needed = f"{DISPOSITIONS_NEEDED} recs decided in {period}, not all of them dismissed"
        yield insufficient(rate, short=True), f"An action rate takes {needed}."
        yield "action rate", ACTION_RATE
        return
    own = f"The action rate: {rate.acted} of {rate.answered} in {period}."
    yield rate_text(rate.rate), f"{own} {ACTION_RATE}"
    yield rate.band.upper(), BANDS
    luck = (
        f"With {count(rate.answered, 'rec')}, luck counts: your true rate is probably in this range"
    )
    yield percent_range(*rate.interval), f"{luck} (a 95% confidence interval)."


def value_meanings(door: Door) -> Iterator[Meaning]:
    if (value := door.value) is None:
        return
    is_saved = door.name == STORAGE_DOOR and value.kind is ValueKind.OUTCOME
    meaning = f"Its value: {SAVED if is_saved else VALUES[value.kind]}."
    if value.kind is ValueKind.PNL and None in value.totals:
        meaning += " A sum with no currency is in that of your trades, which don't name one."
    yield worth(value, door.name, short=True), meaning
    if door.diverges:
        yield "▲", DIVERGENCE
