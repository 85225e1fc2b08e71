"""What services that have ended wrote. systemd logs it, if it counts I/O, as their groups go."""

import json
import subprocess

from fenris.writers.linux.names import Names
from fenris.writers.rules.counters import Run

SYSTEM_SLICE = "/system.slice"
UNIT_RESOURCES = "ae8f7b866b0347b9af31fe1c80b127c0"  # the id of systemd's message
WRITTEN = "IO_METRIC_WRITE_BYTES"
TIME_LIMIT = 3
MOST_ENTRIES = 2000


class Journal:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._refuses = False

    def runs(self, since: float, until: float) -> tuple[Run, ...]:
        """None for a user who may not read the system's journal."""
        if self._refuses:
            return ()
        command = [
            *("journalctl", "--system", "--boot", "--quiet", "--no-pager", "--output=json"),
            *(f"--since=@{since:.6f}", f"--until=@{until:.6f}", f"--lines={MOST_ENTRIES}"),
            *(f"--output-fields=UNIT,{WRITTEN}", f"MESSAGE_ID={UNIT_RESOURCES}", "_PID=1"),
        ]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIME_LIMIT,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            self._refuses = True
            return ()
        return tuple(filter(None, map(self._run, done.stdout.splitlines())))

    def _run(self, line: bytes) -> Run | None:
        try:
            entry = json.loads(line)
            unit, written = str(entry["UNIT"]), int(entry[WRITTEN])
        except (ValueError, KeyError, TypeError):
            return None  # logged for its CPU time alone
        if not unit.endswith(".service"):
            return None
        group = f"{_slice_of(unit)}/{unit}"
        return Run(group, self._names.of_group(group).name, written)


def _slice_of(unit: str) -> str:
    """The instances of a template have a slice of their own."""
    template, is_instance, _ = unit.partition("@")
    escaped = template.replace("-", r"\x2d")
    return f"{SYSTEM_SLICE}/system-{escaped}.slice" if is_instance else SYSTEM_SLICE
