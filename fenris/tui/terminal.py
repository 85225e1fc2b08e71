"""Two things that Textual's driver lacks for a program that stays open for a month."""

import os
import select
import selectors
import signal
import threading
import time
from collections.abc import Callable
from types import SimpleNamespace

from textual.drivers import linux_driver

HUNG_UP = 128 + signal.SIGHUP
AWAKE_SECONDS = 3.0
DOZE_SECONDS = 2.0


class _DozingSelector(selectors.SelectSelector):
    _awake_until = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        ready = super().select(timeout if time.monotonic() < self._awake_until else DOZE_SECONDS)
        if ready:
            self._awake_until = time.monotonic() + AWAKE_SECONDS
        return ready


def doze_between_keys() -> None:
    """Textual's input thread wakes ten times a second, which alone is most of the idle budget.
    It needs that only just after a key, to tell a lone escape; a key wakes it at once anyway."""
    patched = SimpleNamespace(**vars(selectors) | {"SelectSelector": _DozingSelector})
    vars(linux_driver)["selectors"] = patched


def exit_on_hangup(descriptor: int, *last_steps: Callable[[], None]) -> None:
    """When the terminal closes with SIGHUP ignored, Textual alone would spin for ever."""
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
