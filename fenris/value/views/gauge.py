"""A door: whether its advice is followed, and whether following it pays."""

from collections.abc import Iterator

from fenris.core.figures import count, percent_range
from fenris.recs.rules.action_rate import GREEN_FROM, WINDOW_DAYS, RateBand
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.views.done import insufficient, rate_text
from fenris.ui.document import Line, Part, Span, Tone, joined, line, muted, strong
from fenris.value.rules.value import Value, ValueKind
from fenris.value.section import ValuedDoor, amount

TONES = {RateBand.GREEN: Tone.GOOD, RateBand.YELLOW: Tone.WARN, RateBand.RED: Tone.BAD}
SUMS = {ValueKind.PNL: "P&L", ValueKind.OUTCOME: "outcomes", ValueKind.DRIFT: "drift removed"}
NARROWEST_GAUGE, WIDEST_GAUGE = 7, 30
VERDICT_WIDTH = len(" 100% YELLOW")
INDENT = "  "
NARROW, ROOMY = 30, 44


def door_lines(door: ValuedDoor, name_width: int, width: int, expanded: bool) -> Iterator[Line]:
    yield _gauge(door, name_width, width)
    if door.diverges and door.value:
        yield _note(Span(_divergence(door.value, door.name, width), Tone.BAD))
    if door.rate.band in (RateBand.YELLOW, RateBand.RED):
        text = "broken: advice not followed" if width > NARROW else "broken: not followed"
        yield _note(Span(text, TONES[door.rate.band]))
    if expanded:
        yield _note(*joined(map(muted, _counts(door, width))))


def _divergence(value: Value, door: str, width: int) -> str:
    """In the most words that fit on one row."""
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
    """A door's value, with what it is a sum of."""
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
