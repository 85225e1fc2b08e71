"""The entry point of the `fenris` program."""

import gc
import io
import os
import sys

# Modules and Reports are many small objects and no garbage: looking for some only costs time.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if os.geteuid() == 0 and "SUDO_USER" in os.environ:
        sys.dont_write_bytecode = True  # or root's files would be left in the caller's environment
    from fenris.app.cli import fenris

    # Before numpy is imported: its thread pool doubles that cost, and is never needed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # for a terminal that is not UTF-8
    try:
        fenris(prog_name="fenris")
    finally:
        gc.freeze()  # or Python looks through them all as it exits
