"""Runs a script of `guest/` in a Debian VM with systemd and three emulated SSDs."""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support import CHECKOUT, need, program, shared

GUEST = Path(__file__).with_name("guest")
HOME, VAULT, SATA = "TESTNVME0001", "TESTNVME0002", "TESTSATA0001"


def launcher():
    """Skips the test where the VM can't run."""
    path = shared("tools/linux-vm")
    for needed in ("qemu-system-x86_64", "debootstrap", "mke2fs"):
        program(needed)
    need(os.geteuid() == 0, "root, to build the VM's image")
    return path


def run(name, results):
    paths = {
        "python": sys.executable,
        "packages": sysconfig.get_path("purelib"),
        "checkout": CHECKOUT,
        "results": results,
    }
    script = "".join(f"{key}={shlex.quote(str(path))}\n" for key, path in paths.items())
    script += (GUEST / "prelude.sh").read_text() + (GUEST / name).read_text()
    # The guest has its own copy of a Python that is in /usr.
    folders = {str(CHECKOUT), sys.prefix, sys.base_prefix} - {"/usr"}
    visible = [word for folder in folders for word in ("--ro", folder)]
    command = [launcher(), "--share", results, *visible, "--timeout", "2400", "-"]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
