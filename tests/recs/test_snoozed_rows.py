"""A row's `acted_at` stays empty until it is decided: apps decide `WHERE acted_at IS NULL`."""

from datetime import timedelta

import pytest

from fenris.core.state.database import remember
from fenris.recs.section import RecsSection
from fenris.recs.store.file import RecFile
from fenris.recs.sync import MIGRATED_DOORS
from tests.app_tables import App
from tests.support import NOW, ago, tree

with_and_without_a_file = pytest.mark.parametrize("file", [True, False])


@pytest.fixture
def app(space, database):
    return App(space, database, "text ids")


def stamp_in(path):
    return RecFile(str(path), "home").rec.state.acted_at


def assert_at_rest(space, app):
    before = tree(space.root / "recs"), app.rows()
    assert space.run("sync").stdout == "nothing to do\n"
    assert (tree(space.root / "recs"), app.rows()) == before


def snooze_as_release_1(space, app, id_):
    space.run("rec", "snooze", id_, "--days", 2)
    app.set(id_, acted_at=space.now.isoformat())
    with space.workspace().state.writing() as db:
        remember(db, MIGRATED_DOORS, [])


def test_a_snooze_stamps_the_file_alone_and_the_app_can_decide_after_it(space, app):
    id_, path = app.add("a")
    space.run("rec", "snooze", id_, "--days", 2)
    assert app.get(id_, "status", "acted_at") == ("snoozed", None)
    assert_at_rest(space, app)
    space.now += timedelta(days=2)
    assert space.run("sync").stdout == "home/a: its snooze has ended\n"
    assert (app.get(id_, "status", "acted_at"), stamp_in(path)) == (("open", None), NOW)
    assert_at_rest(space, app)
    app.decide(id_, "skipped", space.now)
    space.run("sync")
    assert stamp_in(path) == space.now


@with_and_without_a_file
def test_undo_goes_back_through_a_decision_and_snoozes_and_stamps_no_row(space, app, file):
    id_, path = app.add("a", file=file)
    before = path and path.read_bytes(), app.rows()
    for command in ("snooze --days 1", "snooze --days 2", "skip"):
        space.now += timedelta(hours=1)
        space.run("rec", *command.split(), id_)
    assert app.get(id_, "acted_at") != (None,)
    for _ in range(3):
        space.run("rec", "undo")
        assert app.get(id_, "acted_at") == (None,)
        assert_at_rest(space, app)
    assert (path and path.read_bytes(), app.rows()) == before


def test_an_old_row_with_no_file_comes_back_from_a_snooze_unfolded(space, app):
    id_, _ = app.add("a", file=False, created_at=ago(100).isoformat())
    space.run("rec", "snooze", id_, "--days", 1)
    space.now += timedelta(days=2)
    space.run("sync")
    assert [rec.id for rec in space.report()[RecsSection].queue.recs] == [id_]


def test_a_snooze_made_while_the_database_is_down_arrives_unstamped(space, app):
    id_, _ = app.add("a")
    app.database.stop()
    space.run("rec", "snooze", id_, "--days", 2)
    app.database.start()
    space.run("sync")
    assert app.get(id_, "status", "acted_at") == ("snoozed", None)
    assert_at_rest(space, app)


def test_a_files_stamp_alone_does_not_put_it_ahead_of_its_row(space, app):
    app.add("a", file=False, snooze_count=1)
    path = space.rec("a", acted_at=ago(3), snooze_count=1)
    assert_at_rest(space, app)
    assert_at_rest(space, app)
    assert stamp_in(path) == ago(3)


@with_and_without_a_file
@pytest.mark.parametrize(("days", "status"), [(1, "snoozed"), (3, "open")])
def test_sync_clears_a_row_that_release_1_left_stamped(space, app, file, days, status):
    id_, path = app.add("a", file=file)
    snooze_as_release_1(space, app, id_)
    space.now += timedelta(days=days)
    assert "the row loses the acted_at" in space.run("sync", "--dry-run").stdout
    assert app.get(id_, "acted_at") != (None,)
    space.run("sync")
    assert app.get(id_, "status", "acted_at") == (status, None)
    assert_at_rest(space, app)
    assert path is None or stamp_in(path) == NOW


def test_a_door_whose_rows_are_clean_is_not_checked_again(space, app):
    id_, _ = app.add("a")
    space.run("sync")
    space.run("rec", "snooze", id_, "--days", 2)
    app.set(id_, acted_at=space.now.isoformat())
    assert_at_rest(space, app)


def test_a_stamped_row_that_the_door_does_not_match_for_a_while_is_still_cleared(space, app):
    id_, _ = app.add("a", file=False)
    snooze_as_release_1(space, app, id_)
    app.set(id_, domain="elsewhere")
    space.run("sync")
    app.set(id_, domain="home")
    space.run("sync")
    assert app.get(id_, "acted_at") == (None,)


def test_undoing_a_snooze_that_stamped_its_row_leaves_no_stamp(space, app):
    id_, path = app.add("a")
    before = path.read_bytes(), app.rows()
    snooze_as_release_1(space, app, id_)
    space.run("rec", "undo")
    space.run("sync")
    assert (path.read_bytes(), app.rows()) == before


def test_stamps_that_the_app_made_are_left_alone(space, app):
    for name in ("snoozed", "again", "decided"):
        app.add(name)
    space.run("sync")
    app.set("snoozed", acted_at=ago(1).isoformat())
    snooze_as_release_1(space, app, "again")
    app.set("again", acted_at=(NOW + timedelta(hours=1)).isoformat())
    snooze_as_release_1(space, app, "decided")
    app.decide("decided", "skipped", NOW)
    stamps = "SELECT acted_at FROM recommendations ORDER BY id"
    before = app.database.sql(stamps)
    space.run("sync")
    space.run("rec", "amend", "snoozed", "--note", "later")
    assert_at_rest(space, app)
    assert app.database.sql(stamps) == before


def test_a_read_only_door_is_not_migrated(space, app):
    id_, _ = app.add("a")
    snooze_as_release_1(space, app, id_)
    space.settings((space.root / "fenris.toml").read_text() + "read_only = true\n")
    assert_at_rest(space, app)
