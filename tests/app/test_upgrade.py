"""A monitor whose package changes under it starts the new version."""

import shutil
import sys

import pytest

from benchmarks.terminal import Terminal
from tests.support import CHECKOUT, NO_SAMPLING


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return shutil.copytree(CHECKOUT / "fenris", tmp_path / "site/fenris")


@pytest.fixture
def terminal(space, package):
    space.settings(NO_SAMPLING)
    space.now = None
    space.rec("a", created_at=None)
    with Terminal([sys.executable, "-P", "-m", "fenris", "--dir", space.root]) as terminal:
        terminal.wait_for("Rec a")
        yield terminal


def install_version_9(package):
    entry = package / "__init__.py"
    entry.write_text(entry.read_text() + '\n__version__ = "9.0"\n')


def test_a_key_after_an_upgrade_restarts_the_monitor_and_decides_nothing(space, package, terminal):
    install_version_9(package)
    terminal.press("d")
    terminal.wait_for("restarted as version 9.0")
    assert space.door()["open"] == 1
    terminal.press("s")
    terminal.wait_for("skipped")


def test_the_restart_waits_for_an_installer_that_is_halfway(package, terminal):
    aside = (package / "app").rename(package.with_name("aside"))
    install_version_9(package)
    terminal.press("?")
    terminal.drain(3)
    aside.rename(package / "app")
    terminal.wait_for("restarted as version 9.0")


def test_a_module_that_no_longer_fits_restarts_the_monitor(package, terminal):
    """As after `git pull` in a checkout, which need not touch the package's first file."""
    terminal.drain(1)
    with (package / "core/text.py").open("a") as loaded:
        loaded.write("\nNEW_NAME = 1\n")
    with (package / "app/monitor/palette.py").open("a") as not_loaded:
        not_loaded.write("\nfrom fenris.core.text import NEW_NAME\n")
    terminal.press("\x10")  # ctrl+p
    terminal.wait_for("Fenris was upgraded")
