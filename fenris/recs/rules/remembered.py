"""What still holds of Fenris's last write, after another tool has saved the file without its
keys. Backlog.md and Beans both write only the keys that they know."""

from datetime import datetime
from typing import NamedTuple

from fenris.recs.rules.rec import ACTED, Rec, State
from fenris.recs.rules.vocabularies import StatusMeaning


class LastWrite(NamedTuple):
    at: datetime
    state: State
    written_as: StatusMeaning | None = None  # what the status that was written means to the tool


def remembered(rec: Rec, last: LastWrite | None) -> Rec:
    """Return the rec with the state that Fenris last wrote, as long as its status fits that."""
    if last is None or rec.tool_status is None:
        return rec
    if not rec.undated and rec.created_at > last.at:
        return rec  # the tool has given a removed task's id to a new one
    if rec.state.is_pending:
        fits = last.state.is_pending
    elif rec.state.disposition in ACTED and last.written_as in (
        StatusMeaning.SKIPPED,
        StatusMeaning.DISMISSED,
    ):
        fits = False  # it was turned down in so many words, and has been done after all
    else:
        fits = last.state.disposition in rec.stands_for
    if not fits:
        return rec
    fit, note = rec.state.fit or last.state.fit, rec.state.note or last.state.note
    return rec._replace(state=last.state._replace(fit=fit, note=note))
