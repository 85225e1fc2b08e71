"""The three-way merge of a rec's state in its file and its row, from what they last agreed on."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from fenris.recs.rules.rec import Disposition, State, Status

RETIRED_KEPT = 20
# A snooze and its end change together: mixing one side's status with the other's end is nonsense.
KEY_GROUPS = (("status", "snoozed_until"), ("acted_at",), ("fit",), ("note",), ("snooze_count",))

Signature = tuple[Disposition | None, datetime | None]


class Agreement(NamedTuple):
    """The state that a rec's file and row last had in common."""

    state: State | None = None  # None before first contact
    row_id: str | None = None
    owed: bool = False  # the user acted on the file while the row could not be written
    retired: tuple[Signature, ...] = ()  # decisions since withdrawn, as old copies still hold them

    def renewed(self, state: State, row_id: str, *dropped: State) -> "Agreement":
        """Return an agreement on `state`, which remembers the decisions that it replaces."""
        gone = [_signature(old) for old in (self.state, *dropped) if old and old.disposition]
        timed = [(decision, at) for decision, at in (*self.retired, *gone) if at is not None]
        retired = dict.fromkeys(old for old in timed if old != _signature(state))
        return Agreement(state, row_id, retired=tuple(retired)[-RETIRED_KEPT:])


class MergedState(NamedTuple):
    state: State
    overruled: bool = False  # the file held a decision of its own, and it lost
    ahead: bool = False  # the row lacks something, and nothing yet allows writing it


def as_if_stored(state: State, file: State, shared: Collection[str]) -> State:
    """Return `state` with the file's values for the keys that the table has no column for."""
    state = _with_keys(state, file, (key for key in State._fields if key not in shared))
    differ_by_a_snooze = {state.status, file.status} == {Status.OPEN, Status.SNOOZED}
    if differ_by_a_snooze and "snoozed_until" not in shared:
        return state._replace(status=file.status)
    return state


def for_row(state: State, row: State, shared: Collection[str]) -> State:
    """Return what the row should hold for this state.

    Fenris never writes a snooze's time to a row, since apps take a row with an `acted_at` for
    decided. A time that the app itself wrote stays until a newer snooze."""
    keeps_its_own = row.is_pending and row.acted_at == state.acted_at
    return as_if_stored(state if keeps_its_own else unstamped(state), row, shared)


def unstamped(state: State) -> State:
    """Return the state without the time of its last snooze."""
    return state._replace(acted_at=None) if state.is_pending else state


def restamped(row: State, agreed: Agreement) -> State:
    """Return the row's state with the time of its last snooze, which the agreement keeps for it."""
    if row.is_pending and row.acted_at is None and agreed.state and agreed.state.is_pending:
        return row._replace(acted_at=agreed.state.acted_at)
    return row


def merge(file: State, row: State, agreed: Agreement, shared: Collection[str]) -> MergedState:
    """Return the state that both should have. `shared` names the parts that the table stores."""
    row = restamped(row, agreed)
    filled_row = as_if_stored(row, file, shared)
    if file == filled_row:
        return MergedState(file)
    # A time, fit or note that only the file holds belongs to its decision, and falls with it.
    bare_row = filled_row._replace(acted_at=row.acted_at, fit=row.fit, note=row.note)
    if agreed.state is None:
        file_decided_otherwise = file.disposition not in (None, row.disposition)
        merged = _first_contact(file, bare_row if file_decided_otherwise else filled_row)
        row_lacks_something = for_row(merged.state, row, shared) != row
        return merged._replace(ahead=row_lacks_something and not agreed.owed)

    base = as_if_stored(agreed.state, file, shared)
    if agreed.owed and filled_row == base:
        return MergedState(file)
    if file.disposition == row.disposition:
        return MergedState(_key_by_key(base, filled_row, file))

    # An old copy lacks what only the file held of the decision, but the agreement has it.
    remembered_row = as_if_stored(row, agreed.state, shared)
    if file.disposition is None and base.disposition:
        return MergedState(remembered_row)
    if file.disposition is None:
        return MergedState(_beats(filled_row, file, base))
    is_retired = not agreed.owed and _signature(file) in agreed.retired
    if is_retired or _signature(file) == _signature(agreed.state):  # only the row has moved on
        return MergedState(remembered_row if row.disposition and base.disposition else bare_row)
    if row.disposition:
        return MergedState(bare_row, overruled=True)
    return MergedState(_beats(file, bare_row, base))


def dated(
    merged: MergedState, file: State, agreed: Agreement, shared: Collection[str], now: datetime
) -> State:
    """Return the merged state. A decision that has just arrived in a table with no `acted_at` is
    dated now."""
    was_undecided = agreed.state is not None and agreed.state.disposition is None
    arrived = was_undecided and merged.state.disposition not in (None, file.disposition)
    if arrived and "acted_at" not in shared:
        return merged.state._replace(acted_at=now)
    return merged.state


def _beats(decided: State, undecided: State, base: State) -> State:
    """Return the decided state, with any note, fit or snooze that the other side gained
    meanwhile."""
    if base.disposition is not None:
        return decided
    mixed = _key_by_key(base, decided, undecided)
    return decided._replace(fit=mixed.fit, note=mixed.note, snooze_count=mixed.snooze_count)


def _key_by_key(base: State, winner: State, other: State) -> State:
    """Combine the changes of both sides. Where both changed a key, the winner's value counts."""
    changed = set(base.differences(winner))
    kept = (key for group in KEY_GROUPS if changed.isdisjoint(group) for key in group)
    return _with_keys(winner, other, kept)


def _first_contact(file: State, row: State) -> MergedState:
    """Merge without an earlier agreement: a value beats a blank, and the row beats the file."""
    if file.disposition and row.disposition and file.disposition != row.disposition:
        return MergedState(row, overruled=True)
    only_file_is_snoozed = file.status is not Status.OPEN and row.status is Status.OPEN
    file_leads = row.disposition is None and (
        file.disposition is not None
        or file.snooze_count > row.snooze_count
        or (file.snooze_count == row.snooze_count and only_file_is_snoozed)
    )
    winner, other = (file, row) if file_leads else (row, file)
    blanks = [key for key in ("fit", "note") if getattr(winner, key) is None]
    if winner.acted_at is None and winner.disposition == other.disposition:
        blanks.append("acted_at")
    snooze_count = max(file.snooze_count, row.snooze_count)
    return MergedState(_with_keys(winner, other, blanks)._replace(snooze_count=snooze_count))


def _with_keys(state: State, source: State, keys: Iterable[str]) -> State:
    return state._replace(**{key: getattr(source, key) for key in keys})


def _signature(state: State) -> Signature:
    return state.disposition, state.acted_at
