"""The recs panel: the queue, and the start of the selected rec's text."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from fenris.core.figures import count
from fenris.core.text import one_line
from fenris.core.workspace import Workspace
from fenris.recs.rules.queue import is_back_from_snooze, is_overdue, must_decide
from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.recs.text import body_of
from fenris.recs.views.wording import (
    BACK,
    OLDER,
    OVERDUE,
    age,
    mark,
    rec_key,
    rec_meanings,
    why_first,
)
from fenris.ui.document import (
    Block,
    Line,
    Page,
    Prose,
    Span,
    Tone,
    glossary,
    joined,
    line,
    muted,
    strong,
)
from fenris.ui.panel import Item, Panel, SelectionState

DOOR_WIDTH = 10
NARROW, ROOMY = 60, 80
BRIEF_MARKS = {BACK: BACK._replace(text="was snoozed")}
AGE_WIDTH = len("16d old")
LONGEST_CONFIDENCE = len("very high")  # a row cuts a longer one, which the preview shows whole
BESIDE_TITLE = 31  # the cells of a row that the door, the mark and the age may take
SHORT_PREVIEW = 3
DECIDING = ("act", "modified", "skip", "dismiss", "snooze")
HINT = 'none yet; try `fenris rec new home "Back up the NAS"`'


@dataclass(frozen=True)
class RecItem(Item):
    reads = RecsSection
    rec: Rec
    mark: Span | None
    today: date
    door_width: int
    is_late: bool = False
    why_first: str | None = None  # only the first of the queue has it

    @classmethod
    def alone(cls, rec: Rec, section: RecsSection) -> "RecItem":
        """Return an item for opening a rec from somewhere other than the queue."""
        return cls(rec, mark(rec, section.now), section.now.date(), DOOR_WIDTH)

    @property
    def key(self) -> str:
        return rec_key(self.rec)

    def lines(self, width: int, expanded: bool) -> list[Line]:
        rec, pad = self.rec, self.door_width
        door = muted(f"{_cut(rec.door, pad):<{pad}} ")
        right = (*joined(self._marks(width)), " ", self._age())
        row = line(door, rec.title, right=right, crop=True)
        if expanded and self.why_first:
            return [
                row,
                line(" " * (pad + 1), muted(f"listed first: {self.why_first}"), hang=pad + 1),
            ]
        return [row]

    def _marks(self, width: int) -> Iterator[Span]:
        if self.mark and self.mark != OVERDUE:  # the age's colour says that
            yield BRIEF_MARKS.get(self.mark, self.mark) if width < NARROW else self.mark
        if self.rec.confidence and width >= ROOMY and not self.rec.state.disposition:
            yield muted(f"confidence {_cut(self.rec.confidence, LONGEST_CONFIDENCE)}")

    def _age(self) -> Span:
        text = age(self.rec, self.today)
        return Span(text.rjust(AGE_WIDTH), Tone.WARN if self.is_late else Tone.MUTED)

    def explain(self, section: RecsSection) -> list[Block]:
        return [glossary(rec_meanings(self.rec, section.now, self.why_first))]

    def page(self, workspace: Workspace, section: RecsSection) -> Page | None:
        from fenris.recs.details import rec_detail
        from fenris.recs.views.detail import rec_page

        rec = current(section, self.rec)
        return rec_page(rec_detail(workspace, section, rec), section) if rec else None

    def actions(self, section: RecsSection) -> Sequence[str]:
        if (rec := current(section, self.rec)) is None:
            return []
        return [
            *(() if rec.state.disposition else DECIDING),
            *(action for annex in section.annexes for action in annex.actions(rec)),
            "note",
            "outcome",
            "edit",
            "copy",
        ]

    def selection_state(self, section: RecsSection) -> SelectionState | None:
        if (rec := current(section, self.rec)) is None:
            return None
        return SelectionState(rec.title, (rec.title, rec.body_checksum, rec.state.disposition))

    def copyable(self, section: RecsSection) -> Sequence[str]:
        path = [shlex.quote(one_line(self.rec.path))] if self.rec.path else []
        return [*(text for annex in section.annexes for text in annex.copyable(self.rec)), *path]

    def search_text(self) -> str:
        rec, state = self.rec, self.rec.state
        names = rec.id, rec.row_id or ""
        return " ".join(
            (rec.door, rec.title, *names, state.disposition or state.status, *rec.signals)
        )

    def preview(self, section: RecsSection, width: int, height: int) -> list[Block]:
        title, body = self.rec.title, body_of(section, self.rec)
        standing = joined(map(muted, self._standing(section.now)))
        above = [line(*standing, crop=height <= SHORT_PREVIEW)] if standing else []
        if not body:
            return [*above, line(strong(title))]
        rows = 2 * max(height, SHORT_PREVIEW)  # Markdown may join or drop some
        start = "\n".join(body[: rows * width].split("\n")[:rows])
        is_cut = len(title) > width - BESIDE_TITLE
        if is_cut and height > SHORT_PREVIEW and title not in start:
            above.append(line(strong(title)))
        return [*above, Prose(start)]

    def _standing(self, now: datetime) -> Iterator[str]:
        if self.why_first:
            yield f"listed first: {self.why_first}"
        if self.rec.confidence:
            yield f"confidence {self.rec.confidence}"
        if is_back_from_snooze(self.rec, now) and not (self.why_first and must_decide(self.rec)):
            yield BACK.text


@dataclass(frozen=True)
class OlderItem(Item):
    """The one row for the open recs that are older than their door's window."""

    reads = RecsSection
    recs: tuple[Rec, ...]
    is_open: bool
    key = "/older"

    def lines(self, width: int, expanded: bool) -> list[Line]:
        older = count(len(self.recs), "older rec")
        return [line(muted(f"{'−' if self.is_open else '+'} {older} left unanswered"), crop=True)]

    def explain(self, section: RecsSection) -> list[Block]:
        return [glossary([(count(len(self.recs), "older rec"), OLDER)])]

    def preview(self, section: RecsSection, width: int, height: int) -> list[Block]:
        from fenris.core.keymap import bound

        keys = bound(section.settings.keys)
        said = f"{' or '.join(keys['detail'])} lists them."
        if keys["dismiss"]:
            said += f" {keys['dismiss'][0]} dismisses them all, after asking; that can be undone."
        return [line(said)]

    def actions(self, section: RecsSection) -> Sequence[str]:
        return ["dismiss"]

    def selection_state(self, section: RecsSection) -> SelectionState:
        return SelectionState("the older recs", {rec_key(rec) for rec in self.recs})


def _is_late(rec: Rec, now: datetime) -> bool:
    return is_overdue(rec, now) and rec.state.is_waiting(now)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def current(section: RecsSection, rec: Rec) -> Rec | None:
    """Return the rec as this Report has it, or None if it is gone."""
    door = section.door(rec.door)
    return next((each for each in door.recs if each.id == rec.id), None) if door else None


def recs_panel(section: RecsSection, *, older: bool = False, decided: bool = False) -> Panel:
    queue, now = section.queue, section.now
    doors = [door for door in section.doors if door.recs]
    door_width = min(DOOR_WIDTH, max((len(door.name) for door in doors), default=0))

    today = now.date()

    def items(recs: Sequence[Rec], why: str | None = None) -> list[Item]:
        return [
            RecItem(rec, mark(rec, now), today, door_width, _is_late(rec, now), why) for rec in recs
        ]

    shown = items(queue.recs[:1], why_first(queue.recs, now)) + items(queue.recs[1:])
    if queue.folded:
        shown.append(OlderItem(queue.folded, older))
    if older:
        shown += items(queue.folded)
    if decided:
        rest = (rec for door in doors for rec in door.recs if not rec.state.is_waiting(now))
        shown += items(sorted(rest, key=lambda rec: rec.moment, reverse=True))
    title = f"Recs · {queue.open:,} open"
    if snoozed := sum(len(door.snoozed) for door in doors):
        title += f" · {snoozed} snoozed"
    return Panel(title, shown, "nothing waits for you" if doors else HINT)
