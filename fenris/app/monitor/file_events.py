"""File events in some folders, a burst at a time.

watchfiles looks for its events a dozen times a second, which is half of what a whole idle Textual
app costs. So on Linux the thread sleeps on inotify instead.
"""

import os
import select
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

QUIET_MS = 50  # ends a burst
LONGEST_BURST_MS = 200


class Stop(threading.Event):
    """An event that `poll` can wait for too."""

    def __init__(self) -> None:
        super().__init__()
        self._reading, self._writing = os.pipe()

    def fileno(self) -> int:
        return self._reading

    def set(self) -> None:
        super().set()
        os.write(self._writing, b".")

    def close(self) -> None:
        os.close(self._reading)
        os.close(self._writing)


def bursts(folders: Collection[Path], beat_ms: int, stop: Stop) -> Iterator[set[str]]:
    """The paths that changed, or none after a beat without any. Subfolders are not watched."""
    source = _from_inotify if sys.platform == "linux" else _from_watchfiles
    return source(folders, beat_ms, stop)


def _from_watchfiles(folders: Collection[Path], beat_ms: int, stop: Stop) -> Iterator[set[str]]:
    import watchfiles

    for burst in watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        step=QUIET_MS,
        debounce=LONGEST_BURST_MS,
        rust_timeout=beat_ms,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    ):
        yield {path for _, path in burst}


def _from_inotify(folders: Collection[Path], beat_ms: int, stop: Stop) -> Iterator[set[str]]:
    from inotify_simple import INotify, flags, masks

    changes = flags.MODIFY | flags.ATTRIB | masks.MOVE | flags.CREATE | flags.DELETE
    mask = changes | flags.DELETE_SELF | flags.MOVE_SELF
    with INotify() as inotify:
        watched: dict[int, list[Path]] = {}  # two paths can lead to one folder
        for folder in folders:
            with suppress(PermissionError):
                watched.setdefault(inotify.add_watch(folder, mask), []).append(folder)
        waiting = select.poll()
        waiting.register(inotify, select.POLLIN)
        waiting.register(stop, select.POLLIN)
        while not stop.is_set():
            waiting.poll(beat_ms)
            paths: set[str] = set()
            end = time.monotonic() + LONGEST_BURST_MS / 1000
            while time.monotonic() < end and (events := inotify.read(timeout=0)):
                for event in events:
                    # After lost events, anything may have changed.
                    for watch in watched if event.mask & flags.Q_OVERFLOW else [event.wd]:
                        paths.update(str(folder / event.name) for folder in watched[watch])
                stop.wait(QUIET_MS / 1000)
            yield paths
