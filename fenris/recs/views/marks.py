"""A rec's state in a word, and the plain list of recs."""

from collections.abc import Sequence
from datetime import datetime

from fenris.recs.rules.queue import OVERDUE_AFTER, is_back_from_snooze, is_overdue, must_decide
from fenris.recs.rules.rec import ACTED, Disposition, Rec, Status
from fenris.ui.document import Grid, Span, Tone, muted

SHORT = {Disposition.ACTED_AS_PRESCRIBED: "acted", Disposition.ACTED_MODIFIED: "modified"}
OVERDUE = Span(f"open over {OVERDUE_AFTER.days} days", Tone.WARN)
BACK = Span("back from snooze", Tone.WARN)


def rec_key(rec: Rec) -> str:
    return f"{rec.door}/{rec.id}"


def mark(rec: Rec, now: datetime) -> Span | None:
    state = rec.state
    if state.disposition:
        fit = f" {state.fit}/5" if state.fit else ""
        tone = Tone.GOOD if state.disposition in ACTED else Tone.MUTED
        return Span(SHORT.get(state.disposition, state.disposition) + fit, tone)
    if state.is_snoozed(now):
        return muted(f"snoozed to {state.snoozed_until:%b %d}")
    if state.status is Status.ACTED:
        return Span("acted, but how?", Tone.WARN)
    if must_decide(rec):
        return Span("decide now", Tone.BAD)
    if is_back_from_snooze(rec, now):
        return BACK
    return OVERDUE if is_overdue(rec, now) else None


def listing(recs: Sequence[Rec], now: datetime) -> Grid:
    rows = [
        (r.id, r.door, r.title, mark(r, now) or "open", f"{r.created_at:%Y-%m-%d}") for r in recs
    ]
    return Grid(("id", "area", "title", "state", "created"), rows, text_columns=3)
