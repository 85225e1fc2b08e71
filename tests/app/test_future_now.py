"""Under a --now that is yet to come, nothing of the future is stored."""

import contextlib
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

from fenris.core.workspace import real_time
from fenris.engine.reader import Reader
from tests.app_tables import App
from tests.servers import PASSWORD
from tests.support import NO_SAMPLING, tree

FUTURE = datetime(2099, 1, 1, tzinfo=UTC)


@pytest.fixture
def snoozed(space):
    """The rec `a` is snoozed for a week from the real present, and `b` is open."""
    space.now = None
    space.settings(NO_SAMPLING)
    space.rec("a")
    space.rec("b", created_at=real_time())
    space.run("rec", "snooze", "a", "--days", 7)
    space.now = FUTURE
    return space


@pytest.mark.parametrize("flags", [(), ("--push",)])
def test_a_sync_of_the_future_is_a_dry_run(snoozed, flags):
    snoozed.decided("sssss", "work", acted_at=FUTURE - timedelta(days=1))
    before = tree(snoozed.root)
    said = snoozed.run("sync", *flags)
    assert "dry run: home/a: its snooze has ended" in said.stdout
    assert "dry run: alert: work" in said.stdout
    assert "nothing was changed" in said.stderr
    assert tree(snoozed.root) == before
    snoozed.now = None
    assert [rec["id"] for rec in snoozed.json("rec", "list", "--door", "home")] == ["b"]


@pytest.mark.parametrize(
    "command",
    [
        "rec act b --fit 3",
        "rec snooze b --days 1",
        "rec outcome b --value 5",
        "rec undo",
        "rec new home Walk",
        "trade add ACME --entry 5 --exit 6 --qty 1 --side buy",
    ],
)
def test_a_change_under_a_future_now_is_dated_at_the_present(snoozed, command):
    before = tree(snoozed.root)
    assert "as of the present" in snoozed.run(*command.split()).stderr
    after = tree(snoozed.root)
    assert after != before
    assert not [path for path, (data, _) in after.items() if b"2099-" in data]
    with contextlib.closing(sqlite3.connect(snoozed.workspace().state.path)) as db:
        assert db.execute("SELECT max(at) FROM journal").fetchone()[0] <= real_time().timestamp()


def test_a_rec_is_not_dismissed_for_the_age_that_it_will_have(snoozed):
    refusal = snoozed.refused("rec", "dismiss", "--door", "home", "--older-than", 30)
    assert "no open rec older than 30 days" in refusal


def test_advice_becomes_a_rec_only_as_of_the_present(snoozed):
    for door in ("work", "yard"):
        snoozed.decided("aaaaa", door, acted_at=FUTURE - timedelta(days=1))
    before = tree(snoozed.root / "recs")
    assert "as of the present" in snoozed.refused("review", "--make-rec")
    assert tree(snoozed.root / "recs") == before


@pytest.mark.parametrize(
    "command", ["status", "review", "rec show a", "trade list", "alerts --all", "weights history"]
)
def test_a_command_that_only_looks_sees_the_future(snoozed, command):
    before = tree(snoozed.root)
    assert "as of the present" not in snoozed.run(*command.split()).stderr
    assert {rec["id"] for rec in snoozed.json("rec", "list")} == {"a", "b"}
    assert tree(snoozed.root) == before


def test_a_monitor_of_the_future_stores_no_refused_login(space, postgres):
    App(space, postgres, "text ids")
    space.settings((space.root / "fenris.toml").read_text().replace(PASSWORD, "wr0ng-pa55"))
    space.now, before = FUTURE, tree(space.root)
    monitor = Reader(space.workspace())
    monitor.retry_databases()
    assert "check the user and the password" in monitor.report().problems[0].message
    assert tree(space.root) == before


def test_a_demo_of_the_future_has_its_storage_recs(space, tmp_path):
    space.now = FUTURE
    space.run("demo", "--keep", tmp_path / "demo")
    assert list((tmp_path / "demo/recs/storage").glob("*.md"))
