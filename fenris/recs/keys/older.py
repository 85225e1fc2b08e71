"""Dismissing all the older recs at once."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from fenris.core.figures import count
from fenris.core.problems import FenrisError
from fenris.recs.rules.rec import Disposition, Rec
from fenris.recs.section import RecsSection
from fenris.recs.views.marks import rec_key
from fenris.ui.document import Span, Tone, line, muted
from fenris.ui.runner import ActionResult, ActionRunner
from fenris.ui.screens.prompts import ChoicePrompt

if TYPE_CHECKING:
    from fenris.recs.deciding import Done

YES, NO = 1, 2


def confirmation(runner: ActionRunner, recs: Sequence[Rec]) -> ChoicePrompt:
    def answer(digit: int) -> None:
        if digit == YES:
            runner.perform(RecsSection, partial(_dismiss, runner, {rec_key(rec) for rec in recs}))

    by_door = Counter(rec.door for rec in recs)
    where = ", ".join(f"{number:,} in {door}" for door, number in sorted(by_door.items()))
    question = [
        line(Span(f"{YES} ", Tone.ACCENT), "dismiss them", muted(f": {where}"), hang=2),
        line(Span(f"{NO} ", Tone.ACCENT), "keep them"),
    ]
    return ChoicePrompt(f"Dismiss {count(len(recs), 'older rec')}?", question, (YES, NO), answer)


def _dismiss(runner: ActionRunner, confirmed: set[str], section: RecsSection) -> ActionResult:
    from fenris.recs.deciding import decide
    from fenris.recs.rules.decision import checked

    how, actor = checked(disposition=Disposition.DISMISSED), runner.session.actor
    still_older = [rec for rec in section.queue.folded if rec_key(rec) in confirmed]
    done, refused = [], []
    for door in sorted({rec.door for rec in still_older}):
        recs = [rec for rec in still_older if rec.door == door]
        try:
            done.append(decide(runner.workspace, section, recs, how, actor))
        except FenrisError as error:
            refused.append(str(error))
    said = _said("dismissed", len(confirmed), done, refused)
    return said._replace(undo=partial(_reopen, runner, done))


def _reopen(
    runner: ActionRunner, dismissed: Sequence["Done"], section: RecsSection
) -> ActionResult:
    from fenris.recs.deciding import undo

    done, refused = [], []
    for each in dismissed:
        try:
            done.append(undo(runner.workspace, section, each.batch))
        except FenrisError as error:
            refused.append(str(error))
    return _said("open again", sum(len(each.recs) for each in dismissed), done, refused)


def _said(text: str, wanted: int, done: Sequence["Done"], refused: Sequence[str]) -> ActionResult:
    causes = [*refused, *(cause for each in done for cause in each.refused)]
    cause = causes[0] if causes else "answered meanwhile"
    if not done:
        raise FenrisError(f"nothing was changed: {cause}")
    changed = sum(len(each.recs) for each in done)
    if changed < wanted:
        text += f" · {count(wanted - changed, 'other')} left unchanged: {cause}"
    if troubles := [each.row_trouble for each in done if each.row_trouble]:
        text += f" · it is in the files, and reaches the rows later: {troubles[0]}"
    return ActionResult(text, count(changed, "older rec"))
