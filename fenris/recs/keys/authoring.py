"""The keys that write a new rec, and record a rec's outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, runtime_checkable

from fenris.core.problems import FenrisError
from fenris.recs.creating import check_names, columns_to_ask, new_rec, remove_new
from fenris.recs.deciding import parse_outcome, record_outcome
from fenris.recs.keys.deciding import undoable_result
from fenris.recs.keys.selected import RecKeys, form_check
from fenris.recs.rules.rec import STORAGE_DOOR, Outcome, Rec
from fenris.recs.section import Door, RecsSection
from fenris.recs.views.detail import figure, label, outcome_of
from fenris.recs.views.queue import RecItem
from fenris.ui.document import Span, Tone, line, muted, words
from fenris.ui.runner import Action, ActionResult
from fenris.ui.screens.prompts import Field, Form

FIRST_DOOR = "home"
OUTCOME_EXAMPLES = {
    "outcome_value": "a number in your own unit; below 0 for a loss",
    "drift_after": "its drift score now, if it had one",
}


@dataclass(frozen=True)
class Draft:
    """A new rec, as it has been typed."""

    title: str
    door: str
    body: str = ""
    signals: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)


@runtime_checkable
class AboutDoor(Protocol):
    """An item of another subject that stands for a door."""

    @property
    def door(self) -> Door: ...


class AuthoringKeys(RecKeys):
    async def action_new_rec(self) -> None:
        await self._ask_for_rec(Draft("", self._likely_door()))

    async def action_outcome(self) -> None:
        if (rec := self.noted_rec()) is None:
            return
        held = {key: figure(value) for key, value in outcome_of(rec).items()}
        check = form_check(rec)

        def answer(*typed: str) -> None:
            changed = {key: new for key, new in zip(held, typed, strict=True) if new != held[key]}
            if outcome := parse_outcome(changed):
                check(self.section)
                self.perform(self._with_rows(rec.door, partial(self._record, rec, outcome)))

        fields = [Field(label(key), value, OUTCOME_EXAMPLES[key]) for key, value in held.items()]
        question = "What came of it?"
        if rec.drift_score is not None:
            question += f" Its drift score was {figure(rec.drift_score)}."
        await self.app.push_screen(Form(rec.title, fields, answer, above=[line(question)]))

    def _record(self, rec: Rec, outcome: Outcome, section: RecsSection) -> ActionResult:
        workspace, actor = self.runner.workspace, self.runner.session.actor
        return undoable_result(workspace, record_outcome(workspace, section, rec, outcome, actor))

    def _likely_door(self) -> str:
        item, doors = self.selected, self.section.doors
        usable = [d.name for d in doors if d.name != STORAGE_DOOR and not d.spec.settings.read_only]
        if isinstance(item, RecItem) and item.rec.door in usable:
            return item.rec.door
        if isinstance(item, AboutDoor) and item.door.name in usable:
            return item.door.name
        return usable[0] if usable else FIRST_DOOR

    async def _ask_for_rec(self, draft: Draft, refusal: str = "") -> None:
        asked = columns_to_ask(self.section, draft.door)

        def answer(title: str, door: str, body: str, signals: str, *values: str) -> None:
            check_names(door, title)
            needed = columns_to_ask(self.section, door)
            columns = {k: v for k, v in zip(asked, values, strict=True) if k in needed}
            typed = Draft(title, door, body, signals, columns)
            if unasked := [words(name) for name in needed if name not in asked]:
                more = f"{door}'s table also needs: {', '.join(unasked)}"
                self.app.call_later(self._ask_for_rec, typed, more)
            elif empty := [words(name) for name, value in columns.items() if not value]:
                raise FenrisError(f"{door}'s table needs a value for {', '.join(empty)}")
            else:
                self._make(typed)

        fields = [
            Field("advice", draft.title, "one line, like: Back up the NAS"),
            Field("door", draft.door, "like finance; a new name starts a new one"),
            Field("why", draft.body, "optional"),
            Field("signals", draft.signals, "optional: what prompted it, with commas between"),
        ]
        for name, usual in asked.items():
            fields.append(Field(words(name), draft.columns.get(name, usual), "the table needs it"))
        above = [line(Span(refusal, Tone.WARN))] if refusal else []
        if not refusal and (names := [door.name for door in self.section.doors]):
            above = [line(muted(f"doors so far: {', '.join(names)}"))]
        await self.app.push_screen(Form("New rec", fields, answer, above=above))

    def _make(self, draft: Draft) -> None:
        self.runner.just_decided = None
        workspace = self.runner.workspace
        keys: dict[str, object] = dict(draft.columns)
        if signals := [name.strip() for name in draft.signals.split(",") if name.strip()]:
            keys["signals_fired"] = signals

        def make(section: RecsSection) -> ActionResult:
            try:
                made = new_rec(workspace, section, draft.door, draft.title, draft.body, keys)
            except FenrisError as error:
                # The form comes back, so that nothing has to be typed again.
                self.app.call_later(self._ask_for_rec, draft, str(error))
                raise

            def remove(section: RecsSection) -> ActionResult:
                remove_new(workspace, section, draft.door, made)
                return ActionResult("removed the new rec", draft.title)

            key = f"{draft.door}/{made.id}"
            return ActionResult(f"made a rec in {draft.door}", draft.title, key, remove)

        def finished(result: ActionResult | None) -> None:
            if result:
                self.screen.after_making()

        self.perform(self._with_rows(draft.door, make), finished)

    def _with_rows(self, door: str, action: Action) -> Action:
        """Wrap an action so that the door's rows are read again after it, and after its undo."""
        session = self.runner.session

        def run(section: RecsSection) -> ActionResult:
            result = action(section)
            session.ask_rows(door)
            return result._replace(undo=result.undo and self._with_rows(door, result.undo))

        return run
