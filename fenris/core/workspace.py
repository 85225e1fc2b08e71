"""The workspace: where things are, and what time it is there. Asking for a path creates nothing."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fenris.core.cache import CacheFile
from fenris.core.file_names import is_conflict_copy
from fenris.core.settings import DoorSettings, Settings, resolve
from fenris.core.state.database import StateFile
from fenris.core.system import IS_LINUX
from fenris.recs.rules.action_rate import STORAGE_WINDOW_DAYS, WINDOW_DAYS
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.store.subfolders import below, is_markdown, leads_nowhere, listing
from fenris.tables.files import SUFFIXES, holds_rows, is_secondary, stem_of

if TYPE_CHECKING:
    from fenris.drives.machine.platform import Platform

INBOX = "inbox"


class DoorSpec(NamedTuple):
    name: str
    folders: tuple[Path, ...]  # new recs go into the first
    settings: DoorSettings

    @property
    def window_days(self) -> int:
        usual = STORAGE_WINDOW_DAYS if self.name == STORAGE_DOOR else WINDOW_DAYS
        return self.settings.window_days or usual


def real_time() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Workspace:
    def __init__(
        self,
        root: Path,
        as_of: datetime | None = None,
        clock: Callable[[], datetime] = real_time,
        platform: "Platform | None" = None,
    ) -> None:
        self.root = root = resolve(str(root), root if root.is_absolute() else Path.cwd())
        self.as_of = as_of
        self._clock = clock
        self._platform = platform
        self.settings_file = root / "fenris.toml"
        self.recs = root / "recs"
        self.days = root / "days"
        self.prices = root / "prices"
        self.embeddings = root / "embeddings"
        self.imported_fills = root / "imported-fills.csv"
        self.state = StateFile(root / ".fenris", self.imported_fills)
        self.cache = CacheFile(root / ".fenris")

    @property
    def platform(self) -> "Platform":
        if IS_LINUX:
            from fenris.drives.machine.linux import Linux

            return self._platform or Linux()
        from fenris.drives.machine.other_unix import OtherUnix

        return OtherUnix()

    def now(self) -> datetime:
        return self.as_of or self._clock()

    @property
    def is_ahead(self) -> bool:
        """Whether `--now` names a moment that is yet to come."""
        return self.as_of is not None and self.as_of > self._clock()

    def latest_past(self) -> datetime:
        """For what must not be marked as done before its time has come."""
        return min(self.now(), self._clock())

    def is_real(self, settings: Settings) -> bool:
        """Under `--now`, and in the demo, nothing is sampled or sent."""
        return self.as_of is None and not settings.demo

    def doors(self, settings: Settings) -> list[DoorSpec]:
        """The configured doors, each subfolder of `recs/`, and the inbox."""
        pointed = {resolve(d.path, self.root) for d in settings.doors.values() if d.path}
        folders = [e.name for e in visible_entries(self.recs) if _is_door(e)]
        found = {name for name in folders if self.recs / name not in pointed}
        vectors = tables_in(self.embeddings).items()
        supplied = (stem for stem, paths in vectors if holds_rows(paths[0]))
        names = {*settings.doors, *found, *supplied, INBOX}
        return [self.door(name, settings, pointed) for name in sorted(names)]

    def door(self, name: str, settings: Settings, taken: set[Path] | None = None) -> DoorSpec:
        own = settings.doors.get(name, DoorSettings())
        if own.path:
            return DoorSpec(name, (resolve(own.path, self.root),), own)
        usual = (self.recs / name, self.recs, self.root) if name == INBOX else (self.recs / name,)
        return DoorSpec(name, tuple(f for f in usual if f not in (taken or ())), own)

    def tables(self) -> dict[str, list[Path]]:
        """The workspace's own table files, by their stem in lower case."""
        found: dict[str, list[Path]] = {}
        for stem, paths in reversed(tables_in(self.root).items()):  # `trades` before `Trades`
            found.setdefault(stem.lower(), []).extend(paths)
        return {stem: sorted(paths, key=is_secondary) for stem, paths in found.items()}

    def table_paths(self, settings: Settings) -> set[Path]:
        """The files and folders that the settings name for tables, and what links lead to."""
        named = {resolve(table.path, self.root) for table in settings.tables.values() if table.path}
        return named | {Path(os.path.realpath(path)) for path in named}

    def folders(self, settings: Settings) -> set[Path]:
        """Every folder whose content a Report depends on, whether or not it exists yet."""
        doors = self.doors(settings)
        taken = self.taken_folders(settings, doors)
        deep = (folder for door in doors if door.settings.subfolders for folder in door.folders)
        under = (Path(each.folder) for top in deep for each in below(listing(str(top)), taken))
        return {*self._own_folders(doors), *under}

    def taken_folders(self, settings: Settings, doors: list[DoorSpec]) -> set[Path]:
        """Those with a use of their own, which no door reads as a subfolder."""
        corpora = (resolve(d.corpus, self.root) for d in settings.doors.values() if d.corpus)
        return {*self._own_folders(doors), *corpora}

    def _own_folders(self, doors: list[DoorSpec]) -> set[Path]:
        fixed = self.root, self.recs, self.days, self.prices, self.embeddings, self.state.folder
        return {*fixed, *(folder for door in doors for folder in door.folders)}


def tables_in(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> dict[str, list[Path]]:
    """The table files in a folder, by stem. Of those with one stem, the first counts."""
    found: dict[str, list[Path]] = {}
    for entry in visible_entries(folder):
        if entry.name.lower().endswith(suffixes) and not is_conflict_copy(entry.name):
            found.setdefault(stem_of(entry.name), []).append(folder / entry.name)
    return {stem: sorted(paths, key=is_secondary) for stem, paths in found.items()}


def _is_door(entry: os.DirEntry[str]) -> bool:
    """A link that leads nowhere may be a folder on a disk that is not mounted."""
    if is_conflict_copy(entry.name):
        return False
    return os.path.isdir(entry) or (leads_nowhere(entry) and not is_markdown(entry.name))


def visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    """Without hidden files, and without the lock files that Excel leaves beside an open one."""
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith((".", "~$"))]
    except OSError:
        return []
    return sorted(visible, key=lambda entry: entry.name)
