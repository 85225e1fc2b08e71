"""Files that come and go too fast to be seen open: shallow inotify watches on a few folders."""

import errno
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice

from inotify_simple import INotify, flags, masks, parse_events

# IN_MODIFY is left out: a busy writer would flood the queue, and its open files show anyway.
MASK = flags.CLOSE_WRITE | masks.MOVE | flags.ONLYDIR | flags.DONT_FOLLOW
BYTES_PARSED = 16 * 1024  # of each tick's events; the rest is dropped
BYTES_DROPPED = 1024 * 1024
MOST_WATCHES = 48
ENTRIES_SCANNED = 256


class Changes:
    """In one folder, since the last tick."""

    def __init__(self) -> None:
        self.written: dict[str, None] = {}  # names, in order
        self.renamed: set[str] = set()  # the names that files had before


class FolderWatches:
    """A watch keeps no file system from being unmounted. Where none is to be had, as when the
    user's share of them is used up, a folder's changes are not seen."""

    def __init__(self) -> None:
        self._inotify: INotify | None = None
        with suppress(OSError):
            self._inotify = INotify(nonblocking=True)
        self._watches: dict[str, int] = {}  # by folder, the one wanted longest ago first
        self.is_full = self._inotify is None  # no watch was to be had for a wanted folder

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def want(self, folders: Sequence[str]) -> None:
        """The first are wanted most. Others stay watched while there is room."""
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

    def changes(self) -> dict[str, Changes]:
        """By folder. It never waits."""
        if self._inotify is None:
            return {}
        events = []
        with suppress(OSError):
            events = parse_events(os.read(self._inotify.fileno(), BYTES_PARSED))
            os.read(self._inotify.fileno(), BYTES_DROPPED)
        by_watch: dict[int, Changes] = {}
        for event in events:
            if event.mask & flags.IGNORED:
                self._watches = {path: w for path, w in self._watches.items() if w != event.wd}
            elif event.name and not event.mask & flags.ISDIR:
                _note(by_watch.setdefault(event.wd, Changes()), event.name, event.mask)
        return {path: by_watch[w] for path, w in self._watches.items() if w in by_watch}


def _note(changes: Changes, name: str, mask: int) -> None:
    if mask & flags.MOVED_FROM:
        changes.written.pop(name, None)
        changes.renamed.add(name)
    else:
        changes.written[name] = None


def changed_since(folder: str, since: float, mount_points: Collection[str]) -> list[str]:
    """Names in a folder that has no watch yet, newest first. A subfolder's ends in a slash."""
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
