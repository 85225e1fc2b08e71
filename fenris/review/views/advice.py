"""Cross-door advice in words: what it is, why, and what is missing while it is locked."""

from collections.abc import Iterator, Sequence

from fenris.core.figures import percent
from fenris.drives.section import Report
from fenris.recs.rules.action_rate import (
    DISPOSITIONS_NEEDED,
    GREEN_FROM,
    UNLOCK_DISPOSITIONS,
    Unlock,
)
from fenris.recs.views.marks import mark
from fenris.review.section import made_rec
from fenris.ui.document import Line, Span, Tone, bullet, line, muted, strong
from fenris.ui.panel import Item, SelectionState

ALL_WELL = "no area needs attention"
RULE = (
    "The area that most needs attention is the one with the gravest of these: an undecided rec "
    "about a drive's bad health; advice that is followed and loses; an action rate that is "
    "falling; forecasts or notes that have drifted; a rec snoozed twice; a rec undecided for over "
    "14 days. The rec to decide first is the top of that area's queue."
)


class AdviceItem(Item):
    """An item whose page gives the advice."""

    def actions(self, report: Report) -> Sequence[str]:
        return ["make_rec"] if report.advice and not made_rec(report) else []

    def gist(self, report: Report) -> SelectionState:
        return SelectionState("the overall advice", report.advice and report.advice.advice.key)


def missing(unlock: Unlock) -> list[str]:
    causes = []
    if not unlock.rated:
        causes.append(f"no area has a rate yet, which takes {DISPOSITIONS_NEEDED} decisions")
    if unlock.below_green:
        doors = ", ".join(unlock.below_green)
        causes.append(f"under {percent(GREEN_FROM)} of the recs in {doors} are acted on")
    if unlock.dispositioned < UNLOCK_DISPOSITIONS:
        causes.append(f"it takes {UNLOCK_DISPOSITIONS} decisions, and has {unlock.dispositioned}")
    return causes


def advice_lines(report: Report) -> Iterator[Line]:
    if not report.unlock.unlocked:
        yield line(muted(f"overall advice is locked: {'; '.join(missing(report.unlock))}"))
        return
    if report.advice is None:
        yield line(Span(ALL_WELL, Tone.GOOD), muted(": none is losing, drifting or left waiting"))
        return
    advice, evidence = report.advice
    others = muted(f", then {', '.join(advice.others)}") if advice.others else None
    yield line(strong(advice.door), Span(" needs attention most", Tone.WARN), others, hang=2)
    yield from map(bullet, evidence)
    if advice.rec is None:
        yield line("none of its recs waits; its detail shows its signals and results", hang=2)
    else:
        door = muted(f" ({advice.rec.door})") if advice.rec.door != advice.door else None
        yield line("decide first: ", strong(advice.rec.title), door, hang=2)
    if made := made_rec(report):
        state = mark(made, report.now) or "open"
        yield line(muted(f"this advice is a rec in the area {made.door}: "), state, hang=2)
