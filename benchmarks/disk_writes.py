"""What Fenris itself writes to disk."""

import os
from collections.abc import Iterator
from datetime import timedelta

from benchmarks.rows import Row
from benchmarks.usage import usage
from benchmarks.workloads import busy_writer
from benchmarks.workspaces import USUAL, Scratch
from fenris.app import sync as steps
from fenris.core.figures import MB
from fenris.core.times import DAY
from fenris.core.workspace import Workspace, real_time
from fenris.engine.reader import Reader
from fenris.engine.sync import SAMPLE_EVERY, SyncRun


def a_day(scratch: Scratch) -> Iterator[Row]:
    """An open monitor runs the timer's steps as often as the timer would."""
    root, now = scratch.warm(USUAL, "timer"), real_time()
    with busy_writer(scratch.for_writers):  # inside it: a child's bytes join ours when it ends
        before = usage(os.getpid()).written
        for seconds in range(SAMPLE_EVERY, DAY + 1, SAMPLE_EVERY):
            later = now + timedelta(seconds=seconds)
            steps.sync(SyncRun(Reader(Workspace(root, clock=lambda later=later: later))))
        written = usage(os.getpid()).written - before
    yield Row("Own disk writes in a day of 96 syncs", written / MB, " MB", 20)
