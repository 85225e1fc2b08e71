"""What runs by itself makes no lasting change that its user would not expect."""

import contextlib
import shutil
from datetime import timedelta

from fenris.app.monitor.session import LOOKING_AHEAD, Session
from fenris.core.workspace import real_time
from fenris.drives.machine.sampling import set_paused
from fenris.service.units import SERVICE, user_units
from fenris.writers.ticker import Ticker
from tests.support import NO_SAMPLING, ago, eventually


@contextlib.contextmanager
def open_session(space):
    """Gives the session, and the Reports that it has posted."""
    reports = []
    session = Session(space.workspace(), reports.append, Ticker(feed=None, post=None))
    session.tick_every(None)
    session.start()
    try:
        eventually(lambda: reports)
        yield session, reports
    finally:
        session.stop()


def snoozed(space, until):
    space.settings(NO_SAMPLING)
    return space.rec("a", status="snoozed", snoozed_until=until)


def test_a_monitor_does_not_make_a_moved_workspace_again_and_carries_on_when_it_is_back(space):
    space.settings(NO_SAMPLING)
    with open_session(space) as (session, reports):
        eventually(space.workspace().cache.path.exists)
        moved = space.root.rename(space.root.with_name("moved"))
        eventually(lambda: any("moved or deleted" in text for text in reports[-1].notices))
        results = []
        session.act(lambda _: set_paused(session.workspace, True), results.append)
        assert "moved or deleted" in str(eventually(lambda: results)[0])
        assert not space.root.exists()
        moved.rename(space.root)
        path = snoozed(space, ago(1))
        eventually(lambda: "status: open" in path.read_text() and not reports[-1].notices)


def test_the_timers_sync_does_not_make_a_deleted_workspace_again(space, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    shutil.rmtree(space.root)
    space.run("sync")  # with no timer, it is a first run
    shutil.rmtree(space.root)
    user_units().mkdir(parents=True)
    command = f'ExecStart="/usr/bin/python3" -P -m fenris --dir "{space.root}" sync\n'
    (user_units() / SERVICE).write_text(f"[Service]\n{command}")
    assert "moved or deleted" in space.refused("sync")
    assert not space.root.exists()


def test_a_monitor_that_looks_ahead_ends_no_snooze(space):
    space.now = real_time() + timedelta(days=5)
    path = snoozed(space, space.now - timedelta(days=1))
    with open_session(space) as (session, reports):
        session._sync()
        assert LOOKING_AHEAD in reports[-1].notices
    assert "status: snoozed" in path.read_text()
