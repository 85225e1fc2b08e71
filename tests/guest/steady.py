"""Writes half a megabyte a second to the file that it is given."""

import contextlib
import os
import sys
import time

with open(sys.argv[1], "ab", buffering=0) as file:
    while True:
        file.write(bytes(256 * 1024))
        with contextlib.suppress(OSError):  # a pipe
            os.fdatasync(file.fileno())
        time.sleep(0.5)
