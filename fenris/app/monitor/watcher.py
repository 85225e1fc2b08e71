"""The watcher of the workspace's folders. An event only prompts a new Report, so a missed event
delays a change and never loses it."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from fenris.core.file_names import SUFFIXES, UNREAD
from fenris.recs.store import walk

# watchfiles wakes this often, and reports a change at its second look. Less would break the budget
# of an idle monitor, and more that of a saved file reaching the screen.
STEP_MS = 130
LONGEST_BURST_MS = 100
BEAT_MS = 2000  # watchfiles yields an empty burst after this long without an event
BEATS_A_RECHECK = 15
RETRY_SECONDS = 60
VANISHED_SECONDS = 0.1  # after a folder went as its watch was being set
UNDECODABLE = "Unable to decode path"  # watchfiles stops at an event for a name that is not UTF-8
WATCHED_ENDINGS = (*walk.SUFFIXES, ".toml", "state.db", *SUFFIXES, *UNREAD)


class Watcher(threading.Thread):
    """A thread that calls `changed` when an input file changes. Folders are watched one by one,
    never recursively, because a workspace may be a whole home folder."""

    def __init__(self, folders: Callable[[], set[Path]], changed: Callable[[], None]) -> None:
        super().__init__(name="fenris watcher", daemon=True)
        self._folders = folders
        self._changed = changed
        self._stopping = threading.Event()
        self.is_watching = True

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch(self._folders())
            except FileNotFoundError:
                self._stopping.wait(VANISHED_SECONDS)
            except (OSError, RuntimeError, UnicodeError) as error:
                # Apart from one odd name, no watch can be set, and the slow rescan has to do.
                self.is_watching = UNDECODABLE in str(error)
                self._changed()
                if not self.is_watching:
                    self._stopping.wait(RETRY_SECONDS)

    def _watch(self, folders: set[Path]) -> None:
        """Report changes in these folders, and return once the set of watches is out of date."""
        watched = _watchable(folders)
        inputs = {str(folder) for folder in folders}
        leading = {str(step) for folder in folders for step in (folder, *folder.parents)}

        def matters(path: str) -> bool:
            parent, name = os.path.split(path)
            is_input = name.lower().endswith(WATCHED_ENDINGS) or os.path.isdir(path)
            return path in leading or (parent in inputs and is_input)

        bursts = watchfiles.watch(
            *watched,
            watch_filter=None,
            recursive=False,
            step=STEP_MS,
            debounce=LONGEST_BURST_MS,
            rust_timeout=BEAT_MS,
            yield_on_timeout=True,
            stop_event=self._stopping,
            ignore_permission_denied=True,
        )
        for number, burst in enumerate(bursts):
            paths = {path for _, path in burst if matters(path)}
            # What changed before the watches were set made no event, so the first beat looks too.
            if paths or number == 0:
                self.is_watching = True
                self._changed()
            elif number % BEATS_A_RECHECK:
                continue
            # A folder that is deleted and made again needs a new watch, even with its old inode.
            if paths & leading or self._folders() != folders or _watchable(folders) != watched:
                return


def _watchable(folders: set[Path]) -> set[Path]:
    """Return each folder and its parent, or the nearest ancestor of one that is missing."""
    wanted = folders | {folder.parent for folder in folders}
    return {next(p for p in (folder, *folder.parents) if os.path.isdir(p)) for folder in wanted}
