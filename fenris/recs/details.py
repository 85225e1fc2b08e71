"""What a Report leaves on disk until someone asks for it."""

import contextlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from fenris.alerts import store as alerts
from fenris.core.problems import BadInput
from fenris.core.text import word
from fenris.core.times import DAY, day_of, seconds
from fenris.core.workspace import Workspace
from fenris.drives.section import Drive, Report
from fenris.drives.store import temperatures
from fenris.recs.rules import hypotheses
from fenris.recs.rules.rec import OUTCOME_KEYS, Rec
from fenris.recs.store import journal
from fenris.recs.store.fields import CREATED_KEYS, STATE_KEYS
from fenris.recs.text import RecText, row_text, text_of
from fenris.tables import cells
from fenris.value.rules.value import Trade, trades_by_rec
from fenris.writers import store as writers
from fenris.writers.rules.shares import Writer

WRITER_DAYS = 14
# What says which rec it is and how it stands. Every other key or column is evidence.
BOOKKEEPING = frozenset(
    {"id", "title", "tldr", "body_md", "rx_md_path", "owner_user_id", "phase_w_synced_at"}
    | {"linked_hypothesis_ids", "dedupe_key", *CREATED_KEYS, *OUTCOME_KEYS}
    | {key for keys in STATE_KEYS.values() for key in keys}
)


class RecDetail(NamedTuple):
    rec: Rec
    text: RecText
    links: list[hypotheses.HypothesisMatch]
    trades: list[Trade]
    journal: list[journal.JournalEntry]
    evidence: Mapping[str, Any]
    unread: str | None  # why its row's evidence is missing


def _evidence(own: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    """The file's, and then what its row adds or says otherwise."""
    found = _evidence_in(own)
    for key, value in _evidence_in(row).items():
        if found.setdefault(key, value) != value:
            found[f"{key}_in_its_row"] = value
    return found


def _evidence_in(keys: Mapping[str, Any]) -> dict[str, Any]:
    found = {word(key): _unpacked(value) for key, value in keys.items()}
    return {key: value for key, value in found.items() if value and key not in BOOKKEEPING}


def _unpacked(cell: Any) -> Any:
    try:
        return cells.nested(cell)
    except BadInput:
        return cell  # text that only starts like JSON


def rec_detail(workspace: Workspace, report: Report, rec: Rec) -> RecDetail:
    text, entries = text_of(report, rec), []
    # Here and below: a state database that can't be read is among the Report's problems.
    with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
        entries = journal.of_rec(db, rec.door, rec.id)
    trades = trades_by_rec([rec], report.trades).get(rec.id, [])
    links = hypotheses.links(rec, text.body, report.hypotheses)
    evidence = _evidence(text.keys, row_text(report, rec).keys)
    door = report.door(rec.door)
    rows = door.pairing.rows if door and door.pairing and rec.row_id else None
    return RecDetail(rec, text, links, trades, entries, evidence, rows.unread if rows else None)


def writers_by_day(
    workspace: Workspace, report: Report, drive: Drive | None
) -> dict[int, list[Writer]]:
    """With no drive, those whose drive is not known."""
    today = day_of(report.now)
    number = drive.number if drive else writers.WHOLE_MACHINE
    if number is None:
        return {}
    with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
        return writers.by_day(db, number, today - WRITER_DAYS + 1, today)
    return {}


def temperatures_by_day(
    workspace: Workspace, report: Report, drive: Drive, days: int
) -> dict[int, temperatures.TemperatureRange]:
    """Of the drive's newest days. A day file has one temperature for each."""
    last = drive.rows[-1].day if drive.rows else (drive.history.newest or 0) // DAY
    first = last - days + 1
    by_day = {
        row.day: temperatures.TemperatureRange(row.temperature, row.temperature)
        for row in drive.rows
        if row.day >= first and row.temperature is not None
    }
    if drive.number is not None:
        with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
            by_day |= temperatures.by_day(db, drive.number, first * DAY, seconds(report.now))
    return dict(sorted(by_day.items()))


def outcome_times(workspace: Workspace) -> dict[tuple[str, str], datetime]:
    with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
        return journal.outcome_times(db)
    return {}


def all_alerts(workspace: Workspace) -> tuple[alerts.StoredAlert, ...]:
    with contextlib.suppress(BadInput), workspace.state.reading(tolerant=True) as db:
        return alerts.load(db, everything=True)
    return ()
