"""`doctor --repair`: replacing a damaged state database, and saying what was saved and lost."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from fenris.core.problems import FenrisError
from fenris.core.state.salvage import Salvage, is_sound, rebuild
from fenris.core.workspace import Workspace


class Repair(NamedTuple):
    """Where a damaged database was kept, and what was saved from it."""

    kept_as: Path
    salvage: Salvage


def repair_state(workspace: Workspace) -> Repair | None:
    """Replace a damaged database, and keep it beside the new one. Return None if it is sound."""
    state = workspace.state
    if not state.path.exists():
        return None
    with state.lock():
        if is_sound(state.path):
            return None
        stem = f"state.damaged-{workspace.now():%Y%m%dT%H%M%S}"
        names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in count(1))
        kept = next(path for path in map(state.path.with_name, names) if not path.exists())
        try:
            return Repair(kept, rebuild(state.path, kept))
        except FenrisError as error:
            raise FenrisError(f"{error}; {state.path.name} is as it was") from error


def repair_lines(repair: Repair) -> Iterator[str]:
    found = repair.salvage
    yield f"the damaged database is kept as {repair.kept_as}; no rec file was touched"
    yield f"rows saved: {_by_table(found.saved) or 'none could be read'}"
    if dropped := _by_table(found.dropped):
        yield f"damaged rows dropped: {dropped}"
    yield from found.blanked
    if found.incomplete:
        yield f"rows lost that can't be counted: some of {', '.join(found.incomplete)}"
    elif found.had_bad_pages:
        yield "the file's structure was damaged, so rows may be lost that can't be counted"
    elif not dropped and not found.blanked:
        yield "no row was dropped"


def _by_table(rows: Mapping[str, int]) -> str:
    return ", ".join(f"{table} {number:,}" for table, number in rows.items() if number)
