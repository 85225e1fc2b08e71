"""Locks between processes and threads. The kernel frees them when their holder dies."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from fenris.core import files
from fenris.core.problems import FenrisError

POLL_SECONDS = 0.01


class Busy(FenrisError):
    """Another Fenris holds the lock."""


@contextlib.contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. A thread may nest this."""
    from filelock import FileLock, Timeout

    files.touch(path)  # under sudo, filelock would make it root's
    with files.explained(path):
        try:
            hold = FileLock(path, is_singleton=True).acquire(patience, POLL_SECONDS)
        except Timeout:
            raise Busy(f"another Fenris holds {path}; try again when it has finished") from None
    with hold:
        yield
