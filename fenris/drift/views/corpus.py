"""Corpus shift in words and a table."""

from collections.abc import Iterator

from fenris.core.conditions import SILENT, AlertKind, door_subject
from fenris.core.figures import count
from fenris.core.times import day_in_words
from fenris.drift.rules.embedding import (
    CHUNKS_NEEDED,
    RELIABLE_FROM_CHUNKS,
    SHIFTED_ABOVE,
    CorpusShift,
)
from fenris.drift.rules.states import Drift
from fenris.drift.views.view import CANT_TELL, STOPPED, Summary, Wording
from fenris.ui.document import Block, Grid, Heading, Meaning, Span, Tone, line, muted

LIMITS = (
    f"A difference of 0 is the same subject, and above {SHIFTED_ABOVE} a new one. With under "
    f"{RELIABLE_FROM_CHUNKS} passages on a side, one subject can read as new too."
)


def _summaries(by_door: dict[str, CorpusShift]) -> Iterator[Summary]:
    for door, shift in by_door.items():
        is_new = shift.state is Drift.SHIFTED and shift.stopped_on is None
        alert = (AlertKind.EMBEDDING_SHIFT, door_subject(door)) if is_new else None
        yield Summary(f"{door} notes", _state(shift), _compared(shift), about=door, alert=alert)


def _compared(shift: CorpusShift) -> str:
    if shift.stopped_on is not None:
        return f"no new text since {day_in_words(shift.stopped_on)}"
    recent = count(shift.recent, "passage")
    if min(shift.recent, shift.earlier) < CHUNKS_NEEDED:
        earlier = f"{shift.earlier:,} in the 4 weeks before"
        return f"{recent} in 7 days, {earlier}; needs {CHUNKS_NEEDED} of each"
    if shift.distance is None:
        return "their vectors cancel out, so they have no subject to compare"
    limit = f"over {SHIFTED_ABOVE} is new"
    return f"the last 7 days differ by {shift.distance:.2f} from the 4 weeks before; {limit}"


def _meanings(by_door: dict[str, CorpusShift], door: str | None) -> Iterator[Meaning]:
    yield "notes", "The text that an area's advice is made from: its corpus, or its embeddings."
    if shift := by_door.get(door or ""):
        earlier = f"compared with the {shift.earlier:,} of the 28 days before"
        yield count(shift.recent, "passage"), f"Its paragraphs of the last 7 days, {earlier}."
        if shift.distance is not None:
            yield f"{shift.distance:.2f}", f"How far apart they are (cosine distance). {LIMITS}"
    yield "stopped", SILENT
    yield "new subject", "Advice that was tuned on the older text may no longer fit."


def _blocks(by_door: dict[str, CorpusShift]) -> Iterator[Block]:
    rows = []
    for door, shift in by_door.items():
        distance = None if shift.distance is None else f"{shift.distance:.3f}"
        rows.append((door, str(shift.recent), str(shift.earlier), distance, _state(shift)))
    if rows:
        yield Heading("Notes: passages of the last 7 days against those of the 28 days before")
        yield Grid(("area", "last 7 days", "28 before", "difference", "state"), rows)
        yield line(muted(LIMITS))


def _state(shift: CorpusShift) -> Span:
    if shift.stopped_on is not None:
        return STOPPED
    if shift.state is Drift.INSUFFICIENT_DATA:
        return CANT_TELL
    doubt = ", on little text" if shift.is_thin else ""
    if shift.state is Drift.SHIFTED:
        return Span(f"new subject{doubt}", Tone.BAD)
    return Span(f"same subject{doubt}", Tone.GOOD)


WORDING = Wording(_summaries, _blocks, _meanings)
