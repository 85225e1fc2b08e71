"""A program in a pseudo-terminal."""

import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Sequence

PATIENCE = 60
ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}


class Terminal:
    def __init__(self, command: Sequence[object], columns: int = 140, rows: int = 40) -> None:
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.started = time.perf_counter()
        # setsid gives it the terminal as its own, as a shell would.
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
            | ENVIRONMENT,
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.hang_up()

    def hang_up(self) -> None:
        master, self._master = self._master, -1
        os.close(master)

    def press(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def wait_for(self, *texts: str) -> float:
        """The time at which all the texts have been written to the terminal."""
        deadline, seen = time.monotonic() + PATIENCE, b""
        awaited = [text.encode() for text in texts]
        while awaited := [text for text in awaited if text not in seen]:
            if not self._is_readable_by(deadline):
                raise TimeoutError(f"{awaited} never appeared: {seen[-500:]!r}")
            seen = seen[-200:] + os.read(self._master, 1 << 16)
        return time.perf_counter()

    def read(self, seconds: float) -> bytes:
        """What is written to the terminal in the next seconds."""
        deadline, written = time.monotonic() + seconds, bytearray()
        while self._is_readable_by(deadline):
            written += os.read(self._master, 1 << 16)
        return bytes(written)

    def rest(self) -> bytes:
        """Return all that the program writes until it ends."""
        deadline, written = time.monotonic() + PATIENCE, bytearray()
        with contextlib.suppress(OSError):  # which is how Linux reports a closed terminal
            while self._is_readable_by(deadline):
                written += os.read(self._master, 1 << 16)
        return bytes(written)

    def drain(self, seconds: float) -> int:
        """Read for some seconds. Gives the number of bytes."""
        return len(self.read(seconds))

    def _is_readable_by(self, deadline: float) -> bool:
        left = deadline - time.monotonic()
        readable, _, _ = select.select([self._master], [], [], max(0, left))
        return bool(readable) and left > 0
