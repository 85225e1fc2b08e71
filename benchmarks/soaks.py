"""Whether a monitor that is left open grows."""

import itertools
import sys
from collections.abc import Iterator

from benchmarks.rows import Row, ratio
from benchmarks.screens import TICK_SECONDS, monitor, settle
from benchmarks.terminal import Terminal
from benchmarks.usage import Usage, usage
from benchmarks.workloads import crowd, short_job
from benchmarks.workspaces import USUAL, Scratch, write_rec
from fenris.core.times import HOUR
from fenris.core.workspace import real_time

RELOADS = 1000
TICKS_A_STRETCH = 900
JOB_SECONDS = 0.25
REST_SECONDS = 1
F5 = "\x1b[15~"


def reloads(scratch: Scratch) -> Iterator[Row]:
    root, now = scratch.warm(USUAL, "reloads"), real_time()

    def after(changes: range) -> Usage:
        for change in changes:
            write_rec(root, 0, f"Change{change}.", now)
            terminal.wait_for(f"Change{change}.")
        terminal.drain(REST_SECONDS)
        return usage(terminal.process.pid)

    with monitor(root) as terminal:
        settle(terminal)
        warmed_up = after(range(-RELOADS // 10, 0))
        yield from _growth(f"After {RELOADS:,} reloads", warmed_up, after(range(RELOADS)))


def two_hours_of_ticks(scratch: Scratch) -> Iterator[Row]:
    return _ticks(scratch, hours=2)


def a_day_of_ticks(scratch: Scratch) -> Iterator[Row]:
    return _ticks(scratch, hours=24)


def _ticks(scratch: Scratch, hours: int) -> Iterator[Row]:
    ticks = hours * HOUR // TICK_SECONDS
    marks = _hurried(scratch, ticks // TICKS_A_STRETCH)
    first, halfway, last = marks[0], marks[len(marks) // 2], marks[-1]
    what = f"After {ticks:,} live ticks ({hours} hours' worth)"
    yield from _growth(what, first, last)
    yield Row(f"{what}: own disk writes", last.written - first.written, " B", 0)
    yield ratio(f"{what}: memory, against halfway", last.megabytes, halfway.megabytes, "MB", None)


def _hurried(scratch: Scratch, stretches: int) -> list[Usage]:
    """A hurried monitor's usage after a stretch of ticks to warm up, and after each further one.
    Meanwhile writers come and go."""
    root, jobs, marks = scratch.warm(USUAL), itertools.count(), []
    program = sys.executable, "-m", "benchmarks.hurried_monitor", root, TICKS_A_STRETCH
    with crowd(), Terminal(["env", "TEXTUAL_FPS=1000", *program]) as terminal:
        for stretch in range(1, stretches + 2):
            rests = f"rests after {stretch * TICKS_A_STRETCH} ticks".encode()
            before = shown = b""
            while rests not in before + shown:
                with short_job(scratch.for_writers, next(jobs)):
                    before, shown = shown, terminal.read(JOB_SECONDS)
            terminal.drain(REST_SECONDS)
            marks.append(usage(terminal.process.pid))
            terminal.press(F5)
    return marks


def _growth(what: str, before: Usage, after: Usage) -> Iterator[Row]:
    yield ratio(f"{what}: memory", after.megabytes, before.megabytes, "MB", 1.05)
    yield ratio(f"{what}: threads", after.threads, before.threads, "threads", 1)
    # The live panel keeps a file open for each process, and the machine's come and go.
    yield ratio(f"{what}: open files", after.open_files, before.open_files, "files", 1.05)
