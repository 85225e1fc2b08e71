"""Laying out a new workspace, and rescuing a damaged state database."""

from itertools import count
from pathlib import Path
from typing import NamedTuple

from fenris.core import files
from fenris.core.problems import FenrisError
from fenris.core.state.salvage import Salvage, is_sound, rebuild
from fenris.core.workspace import Workspace


class Repair(NamedTuple):
    """Where a damaged database was kept, and what was saved from it."""

    kept_as: Path
    salvage: Salvage


def initialise(workspace: Workspace) -> list[Path]:
    """Make the folders and the settings file that are missing, and return their paths."""
    made = [folder for folder in (workspace.recs, workspace.days) if not folder.exists()]
    for folder in made:
        files.make_folder(folder)
    if not workspace.settings_file.exists():
        files.create(workspace.settings_file, Path(__file__).with_name("fenris.toml").read_bytes())
        made.append(workspace.settings_file)
    return made


def repair(workspace: Workspace) -> Repair | None:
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
