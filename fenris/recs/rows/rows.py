"""A door's rows as they were read. The table itself is `rec_table`, which needs SQLAlchemy."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fenris.core.problems import Problem
from fenris.core.settings import DoorSettings
from fenris.recs.rules.merge import Agreement
from fenris.recs.rules.rec import Rec


class RecRow(NamedTuple):
    rec: Rec
    stored: Mapping[str, Any]  # by column, as the driver gave them
    body: str
    file_name: str | None
    has_faults: bool = False


class Rows(NamedTuple):
    rows: tuple[RecRow, ...]
    shared: frozenset[str]  # the parts of a State that the table has columns for
    owners: int
    problems: tuple[Problem, ...]
    columns: frozenset[str]  # all of them, spelled as keys are
    required: tuple[str, ...]  # those that a new row needs, and that `match` does not give
    unread: str | None  # why the rows lack the columns that only a rec's page shows
    caveat: str | None = None  # why there may be more rows than these


def paired(files: Iterable[Rec], rows: Iterable[RecRow]) -> list[tuple[Rec | None, RecRow | None]]:
    """Each row with its file: by id, else by the file name that the row gives."""
    by_id = {rec.id: rec for rec in files}
    found = [(by_id.pop(row.rec.id, None), row) for row in rows]
    names = Counter(map(_file_name, by_id.values()))
    # Two subfolders can each hold a file of one name, and a row could mean either.
    by_name = {_file_name(rec): rec for rec in by_id.values() if names[_file_name(rec)] == 1}
    namesakes = [rec for rec in by_id.values() if names[_file_name(rec)] > 1]
    pairs: list[tuple[Rec | None, RecRow | None]] = [
        (rec or by_name.pop(row.file_name or "", None), row) for rec, row in found
    ]
    return pairs + [(rec, None) for rec in (*by_name.values(), *namesakes)]


def _file_name(rec: Rec) -> str:
    return (rec.path or "").rpartition("/")[2]


class DoorRows(NamedTuple):
    rows: Rows
    agreed: dict[str, Agreement]  # as they were before the rows were read


def door_key(name: str, settings: DoorSettings) -> str:
    return repr((name, settings))
