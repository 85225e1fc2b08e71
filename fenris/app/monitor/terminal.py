"""Leaving when the terminal closes."""

import os
import select
import signal
import threading
from collections.abc import Callable

HUNG_UP = 128 + signal.SIGHUP


def exit_on_hangup(descriptor: int, *last_steps: Callable[[], None]) -> None:
    """Exit when the terminal closes. With SIGHUP ignored, Textual alone would spin for ever."""
    leaving = threading.Lock()

    def leave() -> None:
        if leaving.acquire(blocking=False):
            try:
                for step in last_steps:
                    step()
            finally:
                os._exit(HUNG_UP)  # there is no terminal left to restore

    def wait() -> None:
        watch = select.poll()
        watch.register(descriptor, 0)  # a hang-up is reported without being asked for
        if any(event & (select.POLLHUP | select.POLLERR) for _, event in watch.poll()):
            leave()

    signal.signal(signal.SIGHUP, lambda *_: leave())
    threading.Thread(target=wait, name="fenris terminal", daemon=True).start()
