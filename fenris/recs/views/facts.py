"""What a rec's file and row hold beside its text, in plain words."""

from collections.abc import Iterator
from datetime import datetime

from fenris.core.figures import count
from fenris.recs.details import RecDetail
from fenris.recs.rules.hypotheses import HypothesisBasis, HypothesisMatch
from fenris.recs.rules.rec import Outcome, Rec
from fenris.ui.document import Block, Heading, Span, Tone, bullet, labelled, line, muted, words

LONGEST_VALUE = 2000
LABELS = {
    "signals_fired": "signals",
    "drift_breakdown": "drift by signal",
    "outcome_value": "value gained",
    "drift_after": "drift afterwards",
    "watched_bytes_per_day": "bytes a day when watched",
}
MATCHES = {
    HypothesisBasis.EXPLICIT: "linked",
    HypothesisBasis.SUBSTRING_FALLBACK: "only suggested: its title occurs in the text",
}
NO_LONGER_HELD = ("invalidated", "refuted", "falsified", "rejected", "expired", "cancelled")


def hypotheses(found: RecDetail) -> Iterator[Block]:
    if found.links:
        yield Heading("Hypotheses")
    for link in found.links:
        how = muted(f" ({link.id}; {MATCHES[link.match]})")
        yield bullet(link.title or "not among the hypotheses", *_status(link), how)


def evidence(found: RecDetail) -> Iterator[Block]:
    if found.evidence or found.unread:
        yield Heading("Evidence")
    if found.evidence:
        yield labelled((label(key), _cut(_flat(value))) for key, value in found.evidence.items())
    if found.unread:
        yield line(Span(f"its row's other columns can't be read: {found.unread}", Tone.WARN))


def record(found: RecDetail) -> Iterator[Block]:
    rec, state = found.rec, found.rec.state
    snoozes = count(state.snooze_count, "time") if state.snooze_count else ""
    yield Heading("Record")
    yield labelled(
        [
            ("id", rec.id),
            ("created", _time(rec.created_at)),
            ("last snoozed" if state.is_pending else "decided", _time(state.acted_at)),
            ("snoozed", snoozes),
            ("snoozed until", _time(state.snoozed_until)),
            *((label(key), figure(value)) for key, value in outcome_of(rec).items()),
            ("not repeated under the key", rec.dedupe_key or ""),
            ("file", rec.path or "none: it is only a row in the database"),
            ("its row's id", rec.row_id if rec.row_id and rec.row_id != rec.id else ""),
        ]
    )


def outcome_of(rec: Rec) -> Outcome:
    return {"outcome_value": rec.outcome_value, "drift_after": rec.drift_after}


def outcome_text(outcome: Outcome) -> str:
    given = [f"{label(key)} {figure(value)}" for key, value in outcome.items() if value is not None]
    return ", ".join(given) or "no outcome"


def figure(number: float | None) -> str:
    """In full, so that it can be typed back."""
    return "" if number is None else str(number).removesuffix(".0")


def label(key: str) -> str:
    return LABELS.get(key) or words(key)


def _status(link: HypothesisMatch) -> tuple[Span, ...]:
    if link.status is None:
        return ()
    tone = Tone.BAD if link.status.casefold() in NO_LONGER_HELD else Tone.STRONG
    return muted(": "), Span(words(link.status), tone)


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def _flat(value: object, *, inside: bool = False) -> str:
    if isinstance(value, dict):
        text = ", ".join(f"{name}: {_flat(inner, inside=True)}" for name, inner in value.items())
    elif isinstance(value, list):
        text = ", ".join(_flat(inner, inside=True) for inner in value)
    else:
        return "none" if value is None else str(value).strip()
    return f"({text})" if inside else text


def _cut(text: str) -> str:
    if len(text) <= LONGEST_VALUE:
        return text
    return f"{text[:LONGEST_VALUE]}… (`fenris rec show --json` has it all)"
