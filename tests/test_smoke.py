"""Fenris starts and does its main jobs with warnings as errors. `make smoke` runs this on the
oldest and the newest Python, so it needs no server and no extra."""

import subprocess
import sys

import pytest

from benchmarks.terminal import Terminal
from tests.support import CHECKOUT, NO_SAMPLING

STRICT = [sys.executable, "-W", "error", "-X", "dev", "-P", "-m", "fenris"]
READINGS = "time,serial,total_bytes\n01 Jun 2026,S1,1 TB\n02 Jun 2026,S1,1.1 TB\n"


def run(root, *words):
    done = subprocess.run([*STRICT, "--dir", root, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("smoke") / "demo"
    run(root, "demo", "--keep", root)
    run(root, "sync")
    return root


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("status", "Trim the chip position"),
        ("status --prometheus", "fenris_problems 0"),
        ("doctor", "Workspace"),
        ("review", "Trim the chip position"),
        ("analyze", "momentum"),
        ("trade list", "CHIP"),
    ],
)
def test_a_command_shows_the_demo(demo, command, shown):
    assert shown in run(demo, *command.split())


def test_a_new_workspace_samples_imports_and_decides(space):
    run(space.root, "sync")
    space.settings(f'{NO_SAMPLING}[tables.hypotheses]\ndatabase = "sqlite:///app.db"\n')
    assert "2 readings imported" in run(space.root, "import", space.write("in/r.csv", READINGS))
    export = CHECKOUT / "tests/trades/brokers/schwab.csv"
    assert "new trade" in run(space.root, "trade", "import", export)
    space.write("recs/home/a.md", "---\nid: a\ntitle: Größe prüfen\n---\n".encode("cp1252"))
    assert "skipped" in run(space.root, "rec", "skip", "a")


def test_the_monitor_decides_a_rec_opens_a_page_and_quits(tmp_path):
    with Terminal([*STRICT, "--dir", tmp_path, "demo"]) as terminal:
        terminal.wait_for("Trim the chip position", "ingest.py")
        terminal.press("s")
        terminal.wait_for("undoes")
        terminal.press("T")
        terminal.wait_for("BOND")
        terminal.press("\x03")
        assert b"Warning" not in terminal.rest()
        assert terminal.process.wait() == 0
