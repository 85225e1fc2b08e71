"""`rec outcome`: what came of a rec, in its file and its row."""

import os

import pytest

from fenris.core.problems import FenrisError
from fenris.recs.store.file import RecFile
from tests.app_tables import App
from tests.support import tree


@pytest.fixture
def app(space, database):
    made = App(space, database, "text ids")
    database.sql("ALTER TABLE recommendations ADD outcome_value real")
    database.sql("ALTER TABLE recommendations ADD drift_after real")
    return made


def test_an_outcome_gives_the_door_a_value_and_undo_restores_the_file(space):
    path = space.rec("a", drift_score=0.75, acted_disposition="acted_modified")
    before = path.read_bytes()
    space.run("rec", "outcome", "a", "--drift-after", "0.25")
    assert space.door()["value"] == 0.5
    said = space.run("rec", "outcome", "a", "--value", "-120").stdout
    assert said == "Rec a: recorded: value gained -120, drift afterwards 0.25\n"
    assert (space.door()["value"], "outcome_value: -120\n" in path.read_text()) == (-120, True)
    assert "no outcome → value gained -120" in space.run("rec", "show", "a").stdout
    space.run("rec", "outcome", "a", "--value", "")
    assert space.door()["value"] == 0.5
    for _ in range(3):
        space.run("rec", "undo")
    assert path.read_bytes() == before


def test_zero_is_an_outcome(space):
    space.rec("a")
    space.run("rec", "outcome", "a", "--value", "0")
    assert space.json("rec", "show", "a")["outcome_value"] == 0
    assert "says that already" in space.refused("rec", "outcome", "a", "--value", "0.0")


@pytest.mark.parametrize("typed", ["lots", "nan", "inf", "1e999"])
def test_what_is_no_number_is_refused(space, typed):
    space.rec("a")
    before = tree(space.root / "recs")
    assert "outcome_value" in space.refused("rec", "outcome", "a", "--value", typed)
    assert tree(space.root / "recs") == before


def test_undo_keeps_a_figure_that_was_edited_since(space):
    path = space.rec("a")
    space.run("rec", "outcome", "a", "--value", "5")
    path.write_text(path.read_text().replace("value: 5", "value: 6"))
    assert "outcome_value changed since" in space.refused("rec", "undo")


def test_undo_gives_an_undated_file_its_date_back(space):
    path = space.write("recs/home/a.md", "---\nstatus: open\n---\n")
    os.utime(path, (10**9, 10**9))
    before = tree(space.root / "recs")
    space.run("rec", "outcome", "a", "--value", "5")
    space.run("rec", "undo")
    assert tree(space.root / "recs") == before


@pytest.mark.parametrize("file", [True, False])
def test_it_reaches_the_row_and_undo_restores_the_rows_own_figure(space, app, file):
    id_, path = app.add("a", file=file, outcome_value=7)
    before = path and path.read_bytes(), app.rows()
    space.run("rec", "outcome", id_, "--value", "1234567.89", "--drift-after", "0.1")
    assert app.get(id_, "outcome_value", "drift_after") == pytest.approx((1234567.89, 0.1))
    assert space.run("sync").stdout == "nothing to do\n"
    space.run("rec", "undo")
    assert (path and path.read_bytes(), app.rows()) == before


def test_undo_keeps_a_figure_that_the_app_changed_since(space, app):
    id_, _ = app.add("a")
    space.run("rec", "outcome", id_, "--value", "5")
    app.set(id_, outcome_value=6)
    assert "changed since" in space.refused("rec", "undo")


def test_a_table_with_no_such_column_leaves_it_to_the_file(space, database):
    app = App(space, database, "slim")
    (with_file, _), (only_row, _) = app.add("a"), app.add("b", file=False)
    space.run("rec", "outcome", with_file, "--value", "5")
    assert space.door()["value"] == 5
    assert "no column outcome_value" in space.refused("rec", "outcome", only_row, "--value", "5")


def test_a_column_of_whole_numbers_rounds_nothing(space, database):
    app = App(space, database, "text ids")
    database.sql("ALTER TABLE recommendations ADD outcome_value integer")
    app.add("a")
    assert "whole number" in space.refused("rec", "outcome", "a", "--value", "1.5")
    assert "nothing to undo" in space.refused("rec", "undo")


def test_nothing_is_written_while_the_database_is_down(space, app):
    _, path = app.add("a")
    app.database.stop()
    assert "try again later" in space.refused("rec", "outcome", "a", "--value", "5")
    assert "outcome_value" not in path.read_text()


def test_the_row_is_put_back_when_the_file_cannot_be_written(space, app, monkeypatch):
    def full_disk(*_):
        raise FenrisError("no space left")

    app.add("a", outcome_value=7)
    monkeypatch.setattr(RecFile, "save", full_disk)
    assert "no space left" in space.refused("rec", "outcome", "a", "--value", "5")
    assert app.get("a", "outcome_value") == (7,)
