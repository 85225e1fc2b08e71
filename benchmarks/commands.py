"""What commands cost from start to end."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.rows import Row, in_turn, ratio
from benchmarks.workspaces import FENRIS, LARGE, USUAL, Scratch, Size
from fenris.core.workspace import Workspace

SLOW_RUNS = 3
BARE = sys.executable, "-c", "import click, pydantic, rich, numpy, frontmatter"
# A child's peak of memory starts from its parent's, so a small parent has to measure it.
STOPWATCH = """
import os, sys, time
started, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    milliseconds: float
    cpu_seconds: float
    peak_megabytes: float


def statuses(scratch: Scratch) -> Iterator[Row]:
    uncached = scratch.cold(USUAL._replace(day_files=True))
    roots = scratch.warm(USUAL), scratch.warm(LARGE), uncached
    commands = BARE, *([FENRIS, "--dir", root, "status"] for root in roots)
    bare, usual, large, cold = in_turn(
        *(lambda c=each: cost_of(c).milliseconds for each in commands)
    )
    yield ratio("`status`, usual", usual, bare, "ms", 1.2)
    yield ratio("`status`, usual, files alone and no cache", cold, bare, "ms", None)
    yield ratio("`status`, large, cache warm", large, bare, "ms", 3)


def first_sync(scratch: Scratch) -> Iterator[Row]:
    root, costs = scratch.warm(LARGE), []
    for _ in range(SLOW_RUNS):
        Workspace(root).cache.path.unlink()
        costs.append(cost_of([FENRIS, "--dir", root, "sync"]))
    cost = _median(costs)
    detail = f"{cost.cpu_seconds:.1f} s of CPU, {cost.peak_megabytes:.0f} MB at its peak"
    yield Row("First `sync`, large, no cache", cost.milliseconds / 1000, " s", None, detail)


def backtests(scratch: Scratch) -> Iterator[Row]:
    for name, day_files in {"readings": False, "a day file": True}.items():
        sizes = (Size(drives=1, days=days, day_files=day_files) for days in (365, 3650))
        commands = [[FENRIS, "--dir", scratch.warm(size), "backtest"] for size in sizes]
        one, ten = (_median([cost_of(each) for _ in range(SLOW_RUNS)]) for each in commands)
        what = f"`backtest`, ten years of {name} against one: CPU"
        yield ratio(what, 1000 * ten.cpu_seconds, 1000 * one.cpu_seconds, "ms", 10)


def cost_of(command: Sequence[object]) -> Cost:
    timed = [sys.executable, "-S", "-c", STOPWATCH, *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    seconds, cpu_seconds, kibibytes = map(float, done.stdout.split())
    return Cost(1000 * seconds, cpu_seconds, kibibytes * 1024 / 1e6)


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))
