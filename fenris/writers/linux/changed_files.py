"""The files that each of the busiest writers is changing: open ones, and those where it works."""

import errno
import os
import re
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from inotify_simple import INotify, flags, masks, parse_events

from fenris.linux.pseudo_files import link
from fenris.writers.linux.activity import CLOCK_SLACK, Activity, HeldFiles
from fenris.writers.linux.open_files import SQLITE_INDEX
from fenris.writers.linux.processes import Backoff
from fenris.writers.rules.tick import FILES_A_FOLDER, File, files_to_show, folder_of

FOLDERS_A_PROCESS = 6
PROCESSES_KEPT = 64
LOCK = re.compile(r"(?:^|[./_-])(?:lock|lck|lockfile)$", re.IGNORECASE)

# IN_MODIFY is left out: a busy writer would flood the queue, and its open files show anyway.
MASK = flags.CLOSE_WRITE | masks.MOVE | flags.ONLYDIR | flags.DONT_FOLLOW
BYTES_PARSED = 16 * 1024  # of each tick's events; the rest is dropped
BYTES_DROPPED = 1024 * 1024
MOST_WATCHES = 48
ENTRIES_SCANNED = 256


class FolderChanges:
    """The files that were written or renamed in one folder since the last tick."""

    def __init__(self) -> None:
        self.written: dict[str, None] = {}  # names, in order
        self.renamed: set[str] = set()  # the names that files had before


class _LastInspection(NamedTuple):
    """What was seen of one process when it was last inspected."""

    held: set[str]
    subfolders: list[str]  # of its working folder, that changed while it wrote
    scanning: Backoff


class ChangedFiles:
    """Finds the files that the busiest writers change: open ones, and those near them."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._watches = FolderWatches()
        self._seen: dict[int, _LastInspection] = {}
        self._sure: dict[int, list[File]] = {}
        self._likely: dict[int, list[File]] = {}

    def close(self) -> None:
        self._watches.close()

    def of(self, pids: Sequence[int]) -> tuple[File, ...]:
        """Return the files to show for the program that has these processes."""
        sure = [file for pid in pids for file in self._sure.get(pid, ())]
        return files_to_show(sure, [file for pid in pids for file in self._likely.get(pid, ())])

    def look(self, since: float, living: Container[int]) -> None:
        """Find the files that changed since that moment. Call this after each snapshot."""
        changes = self._watches.changes()
        holdings = self._activity.holdings
        self._sure = {
            pid: list(self._open_and_changed(pid, holdings[pid], changes)) for pid in holdings
        }
        for pid, own in holdings.items():
            seen = self._seen.pop(pid, None) or _LastInspection(set(), [], Backoff())
            self._seen[pid] = seen._replace(held={file.path for file in own.files})
        newest = list(self._seen.items())[-PROCESSES_KEPT:]
        self._seen = {pid: seen for pid, seen in newest if pid in living}
        held = {path for seen in self._seen.values() for path in seen.held}

        self._likely, wanted = {}, []
        for pid, own in holdings.items():
            paths = list(self._nearby(pid, own, changes, since - CLOCK_SLACK))
            self._likely[pid] = [File(path, likely=True) for path in paths if path not in held]
            wanted += [own.view.prefix + folder for folder in self._folders(pid, own)]
        self._watches.want(list(dict.fromkeys(wanted)))

    def _open_and_changed(
        self, pid: int, holdings: HeldFiles, changes: dict[str, FolderChanges]
    ) -> Iterator[File]:
        """Yield the changed files that the process holds open.

        A new file in a folder where files get renamed is left out, since it is probably a
        temporary one that is about to be renamed too.
        """
        earlier = self._seen[pid].held if pid in self._seen else set()
        has_other_files = not all(file.is_output for file in holdings.changed)
        for file in holdings.changed:
            if _holds_no_data(holdings.view.prefix + file.path):
                continue
            there = changes.get(holdings.view.prefix + folder_of(file.path), FolderChanges())
            is_passing = file.path not in earlier or os.path.basename(file.path) in there.renamed
            if not (there.renamed and is_passing):
                yield File(
                    file.path, likely=file.is_output and has_other_files, deleted=file.deleted
                )

    def _nearby(
        self, pid: int, holdings: HeldFiles, changes: dict[str, FolderChanges], since: float
    ) -> Iterator[str]:
        """Yield the paths that changed in the folders where the process works."""
        prefix, seen = holdings.view.prefix, self._seen[pid]
        folders = self._folders(pid, holdings)
        found = {f: list(changes[prefix + f].written) for f in folders if prefix + f in changes}
        # Until a watch reports something, the files' modification times are used.
        if not holdings.changed and not found and (self._watches.is_full or seen.scanning.is_due()):
            found = self._scanned(pid, holdings, since)
        for folder, changed in found.items():
            names = [name for name in changed if not _holds_no_data(prefix + folder + name)]
            if changed and not names:
                continue
            if len(names) <= FILES_A_FOLDER:
                names = [name for name in names if os.path.lexists(prefix + folder + name)]
            yield from (folder + name for name in names or [""])

    def _scanned(self, pid: int, holdings: HeldFiles, since: float) -> dict[str, list[str]]:
        """Return the changed names in the process's working folder and its subfolders."""
        top = self._working_folder(holdings)
        if top is None:
            return {}
        names = self._changed_in(holdings, top, since)
        # A file that is overwritten leaves its folder's time alone, so old ones are looked into.
        newest = [name for name in self._changed_in(holdings, top, 0) if name.endswith("/")]
        found = {}
        for name in newest[:FOLDERS_A_PROCESS]:
            if (inside := self._changed_in(holdings, top + name, since)) or name in names:
                found[top + name] = inside
        self._seen[pid] = self._seen[pid]._replace(subfolders=list(found))
        if files := [name for name in names if not name.endswith("/")]:
            found[top] = files
        return found

    def _changed_in(self, holdings: HeldFiles, folder: str, since: float) -> list[str]:
        points = [mount.point for mount in holdings.view.table.values()]
        inside = {os.path.basename(point) for point in points if folder_of(point) == folder}
        return changed_since(holdings.view.prefix + folder, since, inside)

    def _folders(self, pid: int, holdings: HeldFiles) -> list[str]:
        own = [
            folder_of(file.path) for file in (*holdings.changed, *holdings.files) if file.changed_at
        ]
        folders = dict.fromkeys([*self._seen[pid].subfolders, *own])
        near = [f for f in list(folders)[:FOLDERS_A_PROCESS] if self._may_touch(holdings, f)]
        top = self._working_folder(holdings)
        return near if top is None or top in near else [top, *near]

    def _working_folder(self, holdings: HeldFiles) -> str | None:
        """Return the process's working folder, unless it is the root, as a daemon's is."""
        path = link(f"{holdings.view.folder}/cwd")
        if path.startswith("/") and path != "/" and self._may_touch(holdings, f"{path}/"):
            return f"{path}/"
        return None

    def _may_touch(self, holdings: HeldFiles, folder: str) -> bool:
        """Whether the folder is on a local drive, and reading it would not wake a hard disk."""
        place = self._activity.open_files.place(holdings.view, folder.rstrip("/"))
        if place is None:
            return False
        disks = self._activity.disks
        may_sleep = any(disks[drive].spins for drive in place or disks)
        return not may_sleep or any(file.place == place for file in holdings.changed)


def _holds_no_data(path: str) -> bool:
    """Whether the file is an empty lock or SQLite's index, whose time moves without real writes.

    A lock file with contents, such as `Cargo.lock`, does hold data.
    """
    if not LOCK.search(path):
        return path.endswith(SQLITE_INDEX)
    try:
        return not os.lstat(path).st_size
    except OSError:
        return False


class FolderWatches:
    """Shallow inotify watches on a few folders, for files that close too fast to be seen open.

    A watch does not keep a file system from being unmounted. If none can be had, as when the
    user's limit is reached, the folder's changes are not seen.
    """

    def __init__(self) -> None:
        self._inotify: INotify | None = None
        with suppress(OSError):
            self._inotify = INotify(nonblocking=True)
        self._watches: dict[str, int] = {}  # by folder, the one wanted longest ago first
        self.is_full = self._inotify is None  # a wanted folder could not be watched

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def want(self, folders: Sequence[str]) -> None:
        """Watch these folders, the first ones by preference. Others stay while there is room."""
        if self._inotify is None:
            return
        self.is_full = False
        for folder in reversed(folders[:MOST_WATCHES]):
            try:
                watch = self._watches.pop(folder, None) or self._inotify.add_watch(folder, MASK)
                self._watches[folder] = watch
            except OSError as error:
                self.is_full |= error.errno == errno.ENOSPC
        for folder in list(self._watches)[:-MOST_WATCHES]:
            watch = self._watches.pop(folder)
            if watch not in self._watches.values():  # two paths can lead to one folder
                with suppress(OSError):  # its folder has gone
                    self._inotify.rm_watch(watch)

    def changes(self) -> dict[str, FolderChanges]:
        """Return each folder's changes since the last call, without waiting for any."""
        if self._inotify is None:
            return {}
        events = []
        with suppress(OSError):
            events = parse_events(os.read(self._inotify.fileno(), BYTES_PARSED))
            os.read(self._inotify.fileno(), BYTES_DROPPED)
        by_watch: dict[int, FolderChanges] = {}
        for event in events:
            if event.mask & flags.IGNORED:
                self._watches = {path: w for path, w in self._watches.items() if w != event.wd}
            elif event.name and not event.mask & flags.ISDIR:
                _note(by_watch.setdefault(event.wd, FolderChanges()), event.name, event.mask)
        return {path: by_watch[w] for path, w in self._watches.items() if w in by_watch}


def _note(changes: FolderChanges, name: str, mask: int) -> None:
    if mask & flags.MOVED_FROM:
        changes.written.pop(name, None)
        changes.renamed.add(name)
    else:
        changes.written[name] = None


def changed_since(folder: str, since: float, mount_points: Collection[str]) -> list[str]:
    """Return the names that changed in a folder, newest first. A subfolder's ends in a slash."""
    times = {}
    with suppress(OSError):
        # Without O_NOATIME, which only its owner may ask for, listing a folder writes to it.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOATIME)
        try:
            with os.scandir(descriptor) as entries:
                for entry in islice(entries, ENTRIES_SCANNED):
                    if entry.name in mount_points:  # it may be remote
                        continue
                    with suppress(OSError):
                        slash = "/" if entry.is_dir(follow_symlinks=False) else ""
                        times[entry.name + slash] = entry.stat(follow_symlinks=False).st_mtime
        finally:
            os.close(descriptor)
    return sorted((name for name in times if times[name] >= since), key=lambda name: -times[name])
