"""A door's gauge: whether its advice is followed and pays, and what those figures mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fenris.alerts.views import AlertAnnex
from fenris.core.conditions import AlertKind, Condition, door_subject
from fenris.core.figures import count, percent, percent_range
from fenris.drift.detectors.preference_drift import ACTION_RATE
from fenris.recs.rules.action_rate import (
    DISPOSITIONS_NEEDED,
    GREEN_FROM,
    WINDOW_DAYS,
    YELLOW_FROM,
    RateBand,
)
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.views.wording import DOOR, DRIFT_SCORE, FIT, SIGNAL, insufficient, rate_text
from fenris.ui.document import Line, Meaning, Part, Span, Tone, joined, line, muted, strong
from fenris.value.rules.value import Value, ValueKind
from fenris.value.section import ValuedDoor, ValueSection, amount

TONES = {RateBand.GREEN: Tone.GOOD, RateBand.YELLOW: Tone.WARN, RateBand.RED: Tone.BAD}
SUMS = {ValueKind.PNL: "P&L", ValueKind.OUTCOME: "outcomes", ValueKind.DRIFT: "drift removed"}
NARROWEST_GAUGE, WIDEST_GAUGE = 7, 30
VERDICT_WIDTH = len(" 100% YELLOW")
INDENT = "  "
NARROW, ROOMY = 30, 44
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


def door_lines(door: ValuedDoor, name_width: int, width: int, expanded: bool) -> Iterator[Line]:
    """Yield the door's gauge and warnings and, if `expanded`, its counts."""
    yield _gauge(door, name_width, width)
    if door.diverges and door.value:
        yield _note(Span(_divergence(door.value, door.name, width), Tone.BAD))
    if door.rate.band in (RateBand.YELLOW, RateBand.RED):
        text = "broken: advice not followed" if width > NARROW else "broken: not followed"
        yield _note(Span(text, TONES[door.rate.band]))
    if expanded:
        yield _note(*joined(map(muted, _counts(door, width))))


def _divergence(value: Value, door: str, width: int) -> str:
    """Return the longest wording of the warning that fits on one row."""
    full, short = worth(value, door), worth(value, door, short=True)
    choices = f"▲ followed, but {full}", f"▲ followed, but {short}", f"▲ but {short}"
    return next((text for text in choices if len(INDENT + text) <= width), choices[-1])


def _note(*parts: Part) -> Line:
    return line(INDENT, *parts, hang=len(INDENT))


def _gauge(door: ValuedDoor, pad: int, width: int) -> Line:
    name, rate = strong(f"{door.name:<{pad}} "), door.rate.rate
    if rate is None:
        is_tight = pad + 1 + len(insufficient(door.rate)) > width
        return line(name, muted(insufficient(door.rate, short=is_tight)), hang=2)
    tone = TONES[door.rate.band]
    verdict = f" {rate_text(rate):>3} {door.rate.band.upper()}"
    cells = max(NARROWEST_GAUGE, min(WIDEST_GAUGE, width - pad - 1 - VERDICT_WIDTH))
    tick = round(cells * GREEN_FROM)
    # The bar reaches the tick exactly when the door is green.
    filled = round(cells * rate)
    filled = max(tick, filled) if rate >= GREEN_FROM else min(tick - 1, filled)
    bar = [Span("█", tone) if cell < filled else muted("░") for cell in range(cells)]
    return line(name, *bar[:tick], strong("┃"), *bar[tick:], Span(verdict, tone), hang=2)


def worth(value: Value, door: str, *, short: bool = False) -> str:
    """Return a door's value in words, saying what it is a sum of."""
    total = amount(value, door)
    if value.kind is ValueKind.OUTCOME and door == STORAGE_DOOR:
        return f"{total} saved"
    summed = count(len(value.per_rec), "rec")
    if value.kind is ValueKind.PNL:
        summed = count(sum(share.trades for share in value.split), "trade")
    return f"{SUMS[value.kind]} {total}" + ("" if short else f" on {summed}")


def _counts(door: ValuedDoor, width: int) -> Iterator[str]:
    rate, window = door.rate, door.spec.window_days
    if rate.interval:
        yield f"acted on {rate.acted} of {rate.answered}"
    if rate.interval and width >= ROOMY:
        yield f"true rate probably {percent_range(*rate.interval)}"
    yield f"{len(door.waiting):,} unanswered"
    if rate.dismissed:
        yield f"{rate.dismissed} dismissed"
    if door.snoozed:
        yield f"{len(door.snoozed)} snoozed"
    if window != WINDOW_DAYS:
        yield f"last {window} days"
    if door.spec.settings.read_only:
        yield "read-only"
    if door.proposals:
        yield count(len(door.proposals), "proposed weight")
    if door.value and not door.diverges:
        yield worth(door.value, door.name, short=width <= NARROW)


def door_meanings(door: ValuedDoor) -> Iterator[Meaning]:
    yield door.name, DOOR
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


@dataclass(frozen=True)
class DoorAlerts(AlertAnnex):
    """Gives an alert about a door the words and meanings of that door's gauge."""

    section: ValueSection

    def text(self, found: Condition) -> str | None:
        door = self._door(found)
        if door and door.value and found.kind is AlertKind.DIVERGENCE:
            return f"{door.name}: its advice is followed, but loses: {worth(door.value, door.name)}"
        return None

    def meanings(self, found: Condition) -> Iterable[Meaning]:
        door = self._door(found)
        return (*rate_meanings(door), *value_meanings(door)) if door else ()

    def _door(self, found: Condition) -> ValuedDoor | None:
        doors = self.section.doors
        return next((door for door in doors if door_subject(door.name) == found.subject), None)
