"""Prints a Report, and turns commands into actions.

A command imports what it needs when it runs: `status` must not pay for the rest.
"""

import io
import os
import sys

from fenris.cli import advice, drives, monitor, recs, upkeep
from fenris.cli.base import fenris

__all__ = ["advice", "drives", "fenris", "main", "monitor", "recs", "upkeep"]


def main() -> None:
    # Before numpy is imported: its thread pool doubles that cost, and is never needed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # for a terminal that is not UTF-8
    fenris(prog_name="fenris")
