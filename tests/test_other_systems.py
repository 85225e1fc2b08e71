"""Off Linux, all but the writers works. Linux stands in, without what only it has."""

import json
import subprocess
import sys

from benchmarks.terminal import Terminal
from tests.hardware import nvme_report

NOT_LINUX = """
import sys, sysconfig, time
sysconfig.get_paths()  # its data goes by the platform's name
sys.platform = "freebsd14"
del time.CLOCK_BOOTTIME
sys.modules |= dict.fromkeys(["inotify_simple", "jeepney", "fenris.drives.machine.linux"])
from fenris.app.main import main
main()
"""


def command(space, *words):
    return [sys.executable, "-c", NOT_LINUX, "--dir", str(space.root), *words]


def run(space, *words, status=0):
    done = subprocess.run(command(space, *words), capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def test_drives_are_read_through_smartctl(space, machine):
    machine.smart("nvme0", nvme_report(units=2_000_000, percentage_used=1))
    run(space, "sync")
    (drive,) = json.loads(run(space, "status", "--json").stdout)["drives"]
    assert (drive["model"], drive["percent_used"]) == ("Test NVMe 1TB", 1)
    assert "1.02 TB written" in run(space, "doctor").stdout


def test_what_needs_linux_says_so(space):
    assert "only Linux says which programs write" in run(space, "top", status=1).stderr
    assert "from cron" in run(space, "service", "install", status=1).stderr


def test_the_monitor_follows_and_decides_recs_with_no_live_panel(space, machine):
    machine.smart("nvme0", nvme_report())
    space.rec("a", created_at=None)
    with Terminal(command(space)) as terminal:
        terminal.wait_for("Rec a")
        terminal.wait_for("Test NVMe 1TB")
        terminal.press("s")
        terminal.wait_for("skipped")
        space.rec("b", title="Zucchini", created_at=None)
        terminal.wait_for("Zucchini")
        terminal.press("T\x1b")  # leaving another screen draws this one whole
        screen = terminal.read(2).decode()
        assert "Writing now" not in screen and "failed" not in screen
        assert terminal.process.poll() is None
