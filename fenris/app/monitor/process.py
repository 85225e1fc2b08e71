"""The monitor as a process: it leaves when its terminal closes, and restarts after an upgrade.

Modules are loaded when they are first needed, so an old process would otherwise mix two versions.
"""

import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import fenris
from fenris.core.problems import FenrisError

RESTARTED = "FENRIS_RESTARTED"  # the variable by which the new process knows to say so
PATIENCE_SECONDS = 60
SETTLED_SECONDS = 1.0

HUNG_UP = 128 + signal.SIGHUP


class Installation:
    """The code that this process was started from."""

    def __init__(self) -> None:
        self._entry = _changed_at(fenris.__file__)
        self._started_at = time.time_ns()
        self.follows_upgrade = os.environ.pop(RESTARTED, None) is not None

    def is_replaced(self) -> bool:
        """Return whether an installer has rewritten the package. This is cheap enough for every
        key."""
        return _changed_at(fenris.__file__) != self._entry

    def has_changed(self) -> bool:
        """Return whether any loaded module is newer than this process, as after a `git pull` or the
        upgrade of a library."""
        paths = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        times = (_changed_at(path) for path in paths if isinstance(path, str))
        return self.is_replaced() or any((at or 0) > self._started_at for at in times)


def restart() -> NoReturn:
    """Run this process's command again, once the installer has finished."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not _is_installed():
        if time.monotonic() > deadline:
            raise FenrisError("Fenris was removed, or its upgrade is not done; start it again")
    command = [sys.executable, *sys.orig_argv[1:]]
    os.execve(sys.executable, command, os.environ | {RESTARTED: "1"})


def _is_installed() -> bool:
    """Return whether the package has stopped changing, and starts."""
    before = _package_files()
    time.sleep(SETTLED_SECONDS)
    if _package_files() != before or not os.path.exists(sys.executable):
        return False
    command = [sys.executable, "-P", "-m", "fenris", "--version"]
    return subprocess.run(command, capture_output=True).returncode == 0


def _package_files() -> dict[str, int | None]:
    found = (
        os.path.join(folder, name)
        for folder, _, names in os.walk(Path(fenris.__file__).parent)
        for name in names
    )
    return {path: _changed_at(path) for path in found if not path.endswith(".pyc")}


def _changed_at(path: str) -> int | None:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return None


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
