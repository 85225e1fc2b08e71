"""Installed outside the checkout, into a new environment. It downloads packages, so only in CI."""

import os
import subprocess
import sys

import pytest

from benchmarks.terminal import Terminal
from tests.support import CHECKOUT, need, program


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_status_run_and_each_missing_extra_is_named(tmp_path, source):
    need(os.environ.get("CI"), "CI=true, since it downloads packages")
    program("git")
    program("setsid")

    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CHECKOUT)
    run(sys.executable, "-m", "venv", "env")
    package = next(tmp_path.glob("*.whl"), f"git+{CHECKOUT.as_uri()}")
    run("env/bin/pip", "install", "--quiet", "-c", CHECKOUT / "constraints.txt", package)
    assert (tmp_path / "env/share/man/man1/fenris.1").exists()
    fenris = tmp_path / "env/bin/fenris"
    with Terminal([fenris, "demo"]) as terminal:
        terminal.wait_for("Trim the chip position")
        terminal.press("\t\r")
        terminal.wait_for("proposals")
    run(fenris, "--dir", "ws", "init")
    (tmp_path / "ws/fenris.toml").write_text(
        '[doors.a]\ncorpus = "."\ndatabase = "postgres://127.0.0.1:1/x"'
    )
    status = run(fenris, "--dir", "ws", "status")
    assert "env/bin/python" in status
    assert "-m pip install 'huggingface-hub" in status
    assert "-m pip install 'psycopg" in status
