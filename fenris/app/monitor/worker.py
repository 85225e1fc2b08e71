"""A job that runs on its own thread, when woken and when due."""

import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta

# A timed wait does not count while the machine is suspended, so the clock is checked this often.
LOOK_SECONDS = 5.0


class Worker(threading.Thread):
    """A thread that runs a job when woken and when due. Wakes during a run cause one more run."""

    def __init__(self, name: str, job: Callable[[], float], clock: Callable[[], datetime]) -> None:
        """`job` returns the seconds until it is due again."""
        super().__init__(name=f"fenris {name}", daemon=True)
        self._job = job
        self._clock = clock
        self._woken = threading.Event()
        self._is_stopping = False

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopping = True
        self._woken.set()

    def run(self) -> None:
        while not self._is_stopping:
            self._woken.clear()
            if not self._is_stopping:
                self._wait(self._job())

    def _wait(self, seconds: float) -> None:
        """Wait until woken, until the time has passed on either clock, or until the wall clock
        steps back."""
        since, deadline = self._clock(), time.monotonic() + seconds
        while since <= self._clock() <= since + timedelta(seconds=seconds):
            left = deadline - time.monotonic()
            if left <= 0 or self._woken.wait(min(left, LOOK_SECONDS)):
                return
