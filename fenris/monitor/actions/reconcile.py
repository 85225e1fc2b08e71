"""The revival of ended snoozes, and the reconciler (Phase W) between rows and files."""

from collections.abc import Iterator
from functools import partial

from fenris.monitor.actions.editor import Editor, Held
from fenris.monitor.actions.round import Round
from fenris.monitor.report.sections import Door, Link, Pair
from fenris.recs.merge import Agreement, as_if_stored
from fenris.recs.queue import revived
from fenris.recs.rec import State, Status
from fenris.store import journal
from fenris.values.problems import FenrisError


def revive(round_: Round) -> None:
    report = round_.report

    def reopen(editor: Editor, held: Held) -> None:
        if (state := revived(held.state, report.now)) != held.state:
            editor.write(held, state, "revived")

    for door in _writable(round_):
        ended = [rec for rec in door.waiting if rec.state.status is Status.SNOOZED]
        editor = Editor(round_.workspace, report, door.name)
        for rec in ended:
            if rec.path or (door.link and door.link.is_writable):
                work = partial(editor.edit, rec, partial(reopen, editor))
                round_.do(f"{door.name}/{rec.id}: its snooze has ended", work)


def reconcile(round_: Round) -> None:
    report = round_.report
    for door in _writable(round_):
        if door.link and door.link.trouble:
            round_.unreached.append(f"{door.name} was not reconciled: {door.link.trouble}")
        elif door.link and door.link.rows:
            _reconcile(round_, Editor(round_.workspace, report, door.name), door, door.link)


def _reconcile(round_: Round, editor: Editor, door: Door, link: Link) -> None:
    """The Report says which pairs need work. The editor reads each again before it writes."""
    in_step: dict[str, Agreement] = {}
    for rec in door.recs:
        pair = file, row, agreed, merged = link.pairs[rec.id]
        if not (file and row and merged) or file.doubtful or row.rec.doubtful:
            continue
        settle = partial(editor.edit, rec, partial(_confirm, editor), push=round_.push)
        if changes := "; ".join(_changes(pair, link, round_.push)):
            round_.do(f"{door.name}/{rec.id}: {changes}", settle)
        elif merged.ahead:
            round_.done.append(f"{door.name}/{rec.id}: the file is ahead; --push sends it")
        elif agreed == Agreement():
            in_step[rec.id] = Agreement(merged.state, row.rec.id)
        elif link.is_writable and (agreed.owed or agreed.state != merged.state):
            round_.do("", settle)
    if in_step:
        round_.do("", partial(_note_first_contacts, round_, door.name, in_step))


def _writable(round_: Round) -> list[Door]:
    report = round_.report
    return (
        [] if report.settings_broken else [d for d in report.doors if not d.spec.settings.read_only]
    )


def _changes(pair: Pair, link: Link, push: bool) -> Iterator[str]:
    assert pair.file and pair.row and pair.merged and link.rows
    state, row = pair.merged.state, pair.row.rec.state
    if state != pair.file.state:
        yield f"the file gets {_difference(pair.file.state, state)}"
    for_row = as_if_stored(state, row, link.rows.shared)
    if for_row != row and link.is_writable and (push or not pair.merged.ahead):
        yield f"the row gets {_difference(row, for_row)}"


def _difference(old: State, new: State) -> str:
    return ", ".join(f"{part} = {getattr(new, part) or 'none'}" for part in old.differences(new))


def _confirm(editor: Editor, held: Held) -> None:
    """Reading a rec for editing has settled it, unless its row could not be written."""
    if held.row is None and editor.rows.is_writable:
        raise FenrisError(f"{held.id}: {editor.rows.trouble}")


def _note_first_contacts(round_: Round, door: str, in_step: dict[str, Agreement]) -> None:
    """Pairs that agree already need no reading afresh, and share one transaction."""
    with round_.workspace.state.writing() as db:
        for id_, newer in journal.agreements(db, door).items():
            if id_ in in_step and newer.row_id in (None, in_step[id_].row_id):
                del in_step[id_]  # a decision has been made since the Report was built
        journal.agree(db, door, in_step)
