"""Locks between processes and threads. The kernel frees them when their holder dies."""

import contextlib
import fcntl
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from fenris.store import files
from fenris.values.problems import FenrisError

POLL_SECONDS = 0.01


class Busy(FenrisError):
    """Another Fenris holds the lock."""


class _Held(threading.local):
    def __init__(self) -> None:
        self.paths: set[Path] = set()


_held = _Held()


@contextlib.contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. A thread may nest this."""
    if path in _held.paths:
        yield
        return
    files.touch(path)
    with files.explained(path):
        file = path.open("r+b")
    with file:
        deadline = time.monotonic() + patience
        while not _try_lock(file.fileno(), path):
            if time.monotonic() >= deadline:
                raise Busy(f"another Fenris holds {path}; try again when it has finished")
            time.sleep(POLL_SECONDS)
        _held.paths.add(path)
        try:
            yield
        finally:
            _held.paths.discard(path)


def _try_lock(descriptor: int, path: Path) -> bool:
    with files.explained(path):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
