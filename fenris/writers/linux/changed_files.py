"""The files that each of the busiest writers is changing: in its hands, or where it works."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from fenris.linux.pseudo_files import link
from fenris.writers.linux.activity import CLOCK_SLACK, Activity, Hands
from fenris.writers.linux.backoff import Backoff
from fenris.writers.linux.folders import Changes, FolderWatches, changed_since
from fenris.writers.linux.open_files import SQLITE_INDEX
from fenris.writers.rules.files import FILES_A_FOLDER, folder_of, named
from fenris.writers.rules.tick import File

FOLDERS_A_PROCESS = 6
PROCESSES_KEPT = 64
LOCK = re.compile(r"(?:^|[./_-])(?:lock|lck|lockfile)$", re.IGNORECASE)


class _Seen(NamedTuple):
    """Of one process, when it was last looked at."""

    held: set[str]
    subfolders: list[str]  # of its working folder, that changed while it wrote
    scanning: Backoff


class ChangedFiles:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._watches = FolderWatches()
        self._seen: dict[int, _Seen] = {}
        self._sure: dict[int, list[File]] = {}
        self._likely: dict[int, list[File]] = {}

    def close(self) -> None:
        self._watches.close()

    def of(self, pids: Sequence[int]) -> tuple[File, ...]:
        sure = [file for pid in pids for file in self._sure.get(pid, ())]
        return named(sure, [file for pid in pids for file in self._likely.get(pid, ())])

    def look(self, since: float, living: Container[int]) -> None:
        """After each snapshot."""
        changes = self._watches.changes()
        hands = self._activity.hands
        self._sure = {pid: list(self._in_hands(pid, hands[pid], changes)) for pid in hands}
        for pid, its in hands.items():
            seen = self._seen.pop(pid, None) or _Seen(set(), [], Backoff())
            self._seen[pid] = seen._replace(held={file.path for file in its.files})
        newest = list(self._seen.items())[-PROCESSES_KEPT:]
        self._seen = {pid: seen for pid, seen in newest if pid in living}
        held = {path for seen in self._seen.values() for path in seen.held}

        self._likely, wanted = {}, []
        for pid, its in hands.items():
            paths = list(self._nearby(pid, its, changes, since - CLOCK_SLACK))
            self._likely[pid] = [File(path, likely=True) for path in paths if path not in held]
            wanted += [its.view.prefix + folder for folder in self._folders(pid, its)]
        self._watches.want(list(dict.fromkeys(wanted)))

    def _in_hands(self, pid: int, hands: Hands, changes: dict[str, Changes]) -> Iterator[File]:
        """Without a new file in a folder where files are renamed: it is about to be."""
        earlier = self._seen[pid].held if pid in self._seen else set()
        has_other_files = not all(file.is_output for file in hands.changed)
        for file in hands.changed:
            if _holds_no_data(hands.view.prefix + file.path):
                continue
            there = changes.get(hands.view.prefix + folder_of(file.path), Changes())
            is_passing = file.path not in earlier or os.path.basename(file.path) in there.renamed
            if not (there.renamed and is_passing):
                yield File(
                    file.path, likely=file.is_output and has_other_files, deleted=file.deleted
                )

    def _nearby(
        self, pid: int, hands: Hands, changes: dict[str, Changes], since: float
    ) -> Iterator[str]:
        prefix, seen = hands.view.prefix, self._seen[pid]
        folders = self._folders(pid, hands)
        found = {f: list(changes[prefix + f].written) for f in folders if prefix + f in changes}
        # Until a watch has something to say, the files' own times do.
        if not hands.changed and not found and (self._watches.is_full or seen.scanning.is_due()):
            found = self._scanned(pid, hands, since)
        for folder, changed in found.items():
            names = [name for name in changed if not _holds_no_data(prefix + folder + name)]
            if changed and not names:
                continue
            if len(names) <= FILES_A_FOLDER:
                names = [name for name in names if os.path.lexists(prefix + folder + name)]
            yield from (folder + name for name in names or [""])

    def _scanned(self, pid: int, hands: Hands, since: float) -> dict[str, list[str]]:
        """Its working folder, and the subfolders of that which have changed."""
        top = self._working_folder(hands)
        if top is None:
            return {}
        names = self._changed_in(hands, top, since)
        # A file that is overwritten leaves its folder's time alone, so old ones are looked into.
        newest = [name for name in self._changed_in(hands, top, 0) if name.endswith("/")]
        found = {}
        for name in newest[:FOLDERS_A_PROCESS]:
            if (inside := self._changed_in(hands, top + name, since)) or name in names:
                found[top + name] = inside
        self._seen[pid] = self._seen[pid]._replace(subfolders=list(found))
        if files := [name for name in names if not name.endswith("/")]:
            found[top] = files
        return found

    def _changed_in(self, hands: Hands, folder: str, since: float) -> list[str]:
        points = [mount.point for mount in hands.view.table.values()]
        inside = {os.path.basename(point) for point in points if folder_of(point) == folder}
        return changed_since(hands.view.prefix + folder, since, inside)

    def _folders(self, pid: int, hands: Hands) -> list[str]:
        own = [folder_of(file.path) for file in (*hands.changed, *hands.files) if file.changed_at]
        folders = dict.fromkeys([*self._seen[pid].subfolders, *own])
        near = [f for f in list(folders)[:FOLDERS_A_PROCESS] if self._may_touch(hands, f)]
        top = self._working_folder(hands)
        return near if top is None or top in near else [top, *near]

    def _working_folder(self, hands: Hands) -> str | None:
        """A daemon that works in the root folder works nowhere."""
        path = link(f"{hands.view.folder}/cwd")
        if path.startswith("/") and path != "/" and self._may_touch(hands, f"{path}/"):
            return f"{path}/"
        return None

    def _may_touch(self, hands: Hands, folder: str) -> bool:
        """Only on a local drive, and on a spinning one only while the process keeps it awake."""
        place = self._activity.open_files.place(hands.view, folder.rstrip("/"))
        if place is None:
            return False
        disks = self._activity.disks
        may_sleep = any(disks[drive].spins for drive in place or disks)
        return not may_sleep or any(file.place == place for file in hands.changed)


def _holds_no_data(path: str) -> bool:
    """Its time moves, but the bytes went elsewhere. `Cargo.lock` is not empty, and is named."""
    if not LOCK.search(path):
        return path.endswith(SQLITE_INDEX)
    try:
        return not os.lstat(path).st_size
    except OSError:
        return False
