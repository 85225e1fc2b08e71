"""What the words and figures of a door mean."""

from collections.abc import Iterator

from fenris.core.figures import count, percent, percent_range
from fenris.recs.rules.action_rate import DISPOSITIONS_NEEDED, GREEN_FROM, YELLOW_FROM
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.views.done import insufficient, rate_text
from fenris.recs.views.meanings import AREA, DRIFT_SCORE, FIT, SIGNAL
from fenris.ui.document import Meaning
from fenris.value.rules.value import ValueKind
from fenris.value.section import ValuedDoor
from fenris.value.views.gauge import worth

ACTION_RATE = (
    "Recs that you acted on, out of those acted on or skipped. Dismissed, snoozed and open recs "
    "are in neither part."
)
BANDS = (
    f"Green from the tick ┃ at {percent(GREEN_FROM)}, red under {percent(YELLOW_FROM)}, and yellow "
    "between. Short of green, the advice is not followed: mend whatever writes it."
)
VALUES = {
    ValueKind.PNL: "the profit or loss of all closed trades linked to its recs",
    ValueKind.OUTCOME: "the sum of all its recs' outcomes",
    ValueKind.DRIFT: "the fall in drift score after all its recs",
}
SAVED = "the writes a day that your fixes saved, each measured a week later"
DIVERGENCE = "You follow this advice, and following it loses: look at what writes it."


def door_meanings(door: ValuedDoor) -> Iterator[Meaning]:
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


def rate_meanings(door: ValuedDoor) -> Iterator[Meaning]:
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


def value_meanings(door: ValuedDoor) -> Iterator[Meaning]:
    if (value := door.value) is None:
        return
    is_saved = door.name == STORAGE_DOOR and value.kind is ValueKind.OUTCOME
    meaning = f"Its value: {SAVED if is_saved else VALUES[value.kind]}."
    if value.kind is ValueKind.PNL and None in value.totals:
        meaning += " A sum with no currency is in that of your trades, which don't name one."
    yield worth(value, door.name, short=True), meaning
    if door.diverges:
        yield "▲", DIVERGENCE
