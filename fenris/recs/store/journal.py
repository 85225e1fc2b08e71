"""Every write to a rec, with what it replaced, and what each file and row last agreed on."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

from fenris.core.state.database import Connection, insert, select
from fenris.core.times import iso, moment_at, seconds
from fenris.recs.rules.merge import Agreement
from fenris.recs.rules.rec import Disposition, Outcome, State, Status
from fenris.recs.rules.remembered import LastWrite
from fenris.recs.rules.vocabularies import StatusMeaning

# For the parts of a State that JSON has no type for.
PARSERS: dict[str, Callable[[str], object]] = {
    "status": Status,
    "disposition": Disposition,
    "acted_at": datetime.fromisoformat,
    "snoozed_until": datetime.fromisoformat,
}


class OutcomeChange(NamedTuple):
    before: Outcome
    after: Outcome
    row_before: Outcome  # only the keys that the row has a column for


class JournalEntry(NamedTuple):
    number: int | None
    batch: str
    at: datetime
    actor: str | None  # None when Fenris itself wrote, which can't be undone
    action: str
    door: str
    rec: str
    before: State
    after: State
    replaced: dict[str, str | None]
    modified_ns: int | None = None
    undone: bool = False
    outcome: OutcomeChange | None = None  # stored within `after`, as is the next
    written_as: StatusMeaning | None = None  # what another tool takes the written status for


def add(db: Connection, entry: JournalEntry) -> int:
    row = entry._asdict() | {
        "at": seconds(entry.at),
        "before": _dump(entry.before),
        "after": _dump(entry.after, outcome=entry.outcome, written_as=entry.written_as),
        "replaced": json.dumps(entry.replaced),
    }
    del row["outcome"], row["written_as"]
    return insert(db, "journal", row).lastrowid or 0


def remove(db: Connection, number: int) -> None:
    """For an entry whose write then failed."""
    db.execute("DELETE FROM journal WHERE number = ?", (number,))


def mark_undone(db: Connection, number: int | None) -> None:
    db.execute("UPDATE journal SET undone = 1 WHERE number = ?", (number,))


def of_rec(db: Connection, door: str, rec: str) -> list[JournalEntry]:
    return _select(db, "door = :door AND rec = :rec", door=door, rec=rec)


def last_writes(db: Connection, door: str, rec: str | None = None) -> dict[str, LastWrite]:
    """Return, by rec, the state that Fenris wrote last. A mere note on a decision that was made
    elsewhere does not make that decision Fenris's."""
    last: dict[str, LastWrite] = {}
    for entry in _select(db, "door = :door", door=door) if rec is None else of_rec(db, door, rec):
        known, decision = last.get(entry.rec), entry.after.disposition
        if known and known.state.disposition == decision:
            last[entry.rec] = LastWrite(entry.at, entry.after, entry.written_as or known.written_as)
        elif decision is None or decision != entry.before.disposition:
            last[entry.rec] = LastWrite(entry.at, entry.after, entry.written_as)
    return last


def outcome_times(db: Connection) -> dict[tuple[str, str], datetime]:
    """By door and rec, when its outcome was last recorded."""
    entries = _select(db, "action = 'outcome' AND NOT undone")
    return {(entry.door, entry.rec): entry.at for entry in entries}


def of_batch(db: Connection, batch: str) -> list[JournalEntry]:
    return _select(db, "batch = :batch AND NOT undone", batch=batch)


def last_batch(db: Connection) -> str | None:
    """The user's newest action that still stands."""
    newest = "WHERE actor IS NOT NULL AND NOT undone ORDER BY number DESC LIMIT 1"
    return next((row["batch"] for row in select(db, "journal", newest)), None)


def agreements(db: Connection, door: str, rec: str | None = None) -> dict[str, Agreement]:
    condition = "door = :door" if rec is None else "door = :door AND rec = :rec"
    return {
        row["rec"]: Agreement(
            state=_load(row["state"]) if row["state"] else None,
            row_id=row["row_id"],
            owed=bool(row["owed"]),
            retired=_signatures(row["retired"]),
        )
        for row in select(db, "agreements", f"WHERE {condition}", door=door, rec=rec)
    }


def agree(db: Connection, door: str, agreed: Mapping[str, Agreement]) -> None:
    for rec, agreement in agreed.items():
        row = {"door": door, "rec": rec, "row_id": agreement.row_id, "owed": agreement.owed}
        row["state"] = _dump(agreement.state) if agreement.state else None
        row["retired"] = json.dumps(agreement.retired, default=iso)
        insert(db, "agreements", row, "REPLACE")


def _select(db: Connection, condition: str, **values: str) -> list[JournalEntry]:
    entries = []
    for row in select(db, "journal", f"WHERE {condition} ORDER BY number", **values):
        row["at"], row["replaced"] = moment_at(row["at"]), json.loads(row["replaced"])
        after = json.loads(row["after"])
        if outcome := after.get("outcome"):
            row["outcome"] = OutcomeChange(*outcome)
        if written_as := after.get("written_as"):
            row["written_as"] = StatusMeaning(written_as)
        row["before"], row["after"] = _load(row["before"]), _load(row["after"])
        entries.append(JournalEntry(**row))
    return entries


def _dump(state: State, **more: object) -> str:
    filled = {key: value for key, value in (state._asdict() | more).items() if value}
    return json.dumps(filled, default=iso, separators=(",", ":"))


def _load(text: str) -> State:
    values = {key: value for key, value in json.loads(text).items() if key in State._fields}
    for key in values.keys() & PARSERS:
        values[key] = PARSERS[key](values[key])
    return State(**values)


def _signatures(text: str) -> tuple[tuple[Disposition, datetime], ...]:
    return tuple((Disposition(name), datetime.fromisoformat(at)) for name, at in json.loads(text))
