"""One rec's detail."""

from collections.abc import Iterator, Sequence

from fenris.core.times import iso
from fenris.recs.details import RecDetail
from fenris.recs.rules.rec import State
from fenris.recs.section import RecsSection
from fenris.recs.store.journal import JournalEntry
from fenris.recs.views import facts
from fenris.recs.views.marks import mark
from fenris.ui.document import Block, Grid, Heading, Page, Part, Prose, joined, line, muted, words


def rec_page(found: RecDetail, section: RecsSection) -> Page:
    return Page(found.rec.title, list(_blocks(found, section)))


def _blocks(found: RecDetail, section: RecsSection) -> Iterator[Block]:
    rec = found.rec
    state = mark(rec, section.now) or "open"
    yield line(*joined([rec.door, state, f"created {rec.created_at:%Y-%m-%d}"]))
    if rec.state.note:
        yield line(muted("note: "), rec.state.note, hang=2)
    if found.text.body:
        yield from (line(), Prose(found.text.body), line())
    for annex in section.annexes:
        yield from annex.results(rec)
    yield from facts.hypotheses(found)
    yield from facts.evidence(found)
    for annex in section.annexes:
        yield from annex.records(rec)
    yield from facts.record(found)
    if found.journal:
        yield Heading("Journal")
        yield Grid((), [_journal_row(entry) for entry in found.journal], text_columns=3)


def _journal_row(entry: JournalEntry) -> Sequence[Part]:
    action = words(entry.action) + (" (undone)" if entry.undone else "")
    if entry.outcome:
        before, after = map(facts.outcome_text, (entry.outcome.before, entry.outcome.after))
        return iso(entry.at), action, f"{before} → {after}"
    if entry.action == "mended":
        return iso(entry.at), action, "emptied the row's acted_at, which a snooze had filled"
    return iso(entry.at), action, f"{_state(entry.before)} → {_state(entry.after)}"


def _state(state: State) -> str:
    extras = [f"fit {state.fit}" if state.fit else "", f"“{state.note}”" if state.note else ""]
    return ", ".join([words(state.disposition or state.status), *filter(None, extras)])
