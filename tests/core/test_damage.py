"""Damage that SQLite does not notice is named, stops nothing else, and is repaired."""

import contextlib
import os
import sqlite3
import subprocess
import sys

import pytest

from fenris.core.state import salvage, soundness
from fenris.core.state.salvage import is_sound
from fenris.drives.origin import Source
from fenris.drives.rules.readings import Reading
from fenris.drives.store import readings
from tests.core.damaging import stored_workspace, try_cache, try_state
from tests.support import tree

REMEDY = "doctor --repair"


@pytest.fixture
def space(tmp_path):
    return stored_workspace(tmp_path)


@pytest.fixture
def path(space):
    return space.workspace().state.path


def sql(path, query):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(query).fetchall()


def counts(path):
    return {table: sql(path, f"SELECT count(*) FROM {table}")[0][0] for table in soundness.TABLES}


def spoil_a_counter(path):
    sql(path, "UPDATE readings SET counter = '12x4' WHERE number = 9")


def test_every_column_has_a_shape_and_the_stored_workspace_fills_every_table(path):
    tables = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert {name for (name,) in tables} == {*soundness.TABLES, "sqlite_sequence"}
    for table, shapes in soundness.TABLES.items():
        assert {name for _, name, *_ in sql(path, f"PRAGMA table_info({table})")} == set(shapes)
    assert set(soundness.SOURCES) == set(Source)
    assert all(counts(path).values()) and is_sound(path)


@pytest.mark.parametrize("seed", range(12))
def test_bad_bytes_in_the_state_database_end_in_no_traceback(tmp_path, seed):
    try_state(tmp_path, seed)


@pytest.mark.parametrize("seed", range(4))
def test_bad_bytes_in_the_cache_change_nothing(tmp_path, seed):
    try_cache(tmp_path, seed)


@pytest.mark.parametrize(
    ("table", "change", "command"),
    [
        ("readings", "counter = '12x4' WHERE number = 9", "rec list"),
        ("readings", "at = 1 << 60 WHERE number = 9", "status --json"),
        ("readings", "drive = 77 WHERE number = 9", "rec list"),
        ("ratings", "source = CAST(x'41ff' AS TEXT) WHERE rowid = 2", "rec list"),
        ("journal", 'after = \'{"status":"actex"}\' WHERE number = 1', "rec show paired"),
        ("weights", "evidence = '{\"ratingz\": 5}' WHERE rowid = 1", "weights"),
        ("alerts", "unsent = '[' WHERE id = 1", "alerts --all"),
        ("remembered", "value = '[1]' WHERE key = 'feeds'", "rec list"),
        ("raw_values", "packed = x'789c00' WHERE reading = 77", "doctor"),
        ("chunks", "vector = x'0000c07f' WHERE rowid = 1", "doctor"),
    ],
)
def test_a_bad_row_is_named_and_only_it_is_dropped(space, path, table, change, command):
    before = counts(path)
    sql(path, f"UPDATE {table} SET {change}")
    assert " ".join(space.run(*command.split()).output.split()).count(REMEDY) == 1
    assert space.drive()["lifetime_bytes"], "the other rows still show"
    assert f"damaged rows dropped: {table} 1\n" in space.run("doctor", "--repair").stdout
    assert counts(path) == before | {table: before[table] - 1}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"SQLite format 3", b"SQLite fXrmat 3"),
        (b"CREATE TABLE readings", b"CREATE TABL\xff readings"),
        (b"percent_used INTEGER", b"percent_usex INTEGER"),
        (b"tablejournaljournal", b"tablejouxnaljournal"),
    ],
)
def test_a_bad_byte_in_the_header_or_schema_costs_no_row(space, path, old, new):
    before = counts(path)
    path.write_bytes(path.read_bytes().replace(old, new))
    assert REMEDY in space.problems()[0][2]
    space.run("doctor", "--repair")
    assert counts(path) == before


def test_a_key_out_of_order_never_gives_another_keys_value(space, path):
    data = path.read_bytes()
    for key in (b"deliveries[", b"feeds{", b"internal_drives{", b"mount_points{"):
        for first in (b"a", b"z"):
            path.write_bytes(data.replace(key, first + key[1:]))
            assert space.drive()["lifetime_bytes"]


def test_a_header_that_forbids_writing_is_repaired(space, path):
    path.write_bytes(path.read_bytes().replace(b"3\0\x10\0\1", b"3\0\x10\0\x41", 1))
    assert "fenris doctor" in space.refused("service", "pause")
    space.run("doctor", "--repair")
    space.run("service", "pause")


@pytest.mark.parametrize("number", [-5, 0, 1, 66, 2**24 + 2])
def test_a_wrong_format_number_costs_no_row(space, path, number):
    before = counts(path)
    sql(path, f"PRAGMA user_version = {number}")
    assert REMEDY in space.problems()[0][2] and REMEDY in space.refused("service", "pause")
    assert "no row was dropped" in space.run("doctor", "--repair").stdout
    assert counts(path) == before


def test_a_repair_leaves_a_truly_newer_format_alone(space, path):
    sql(path, "ALTER TABLE drives ADD later")
    sql(path, "PRAGMA user_version = 3")
    before = path.read_bytes()
    assert REMEDY not in space.run("doctor", "--repair").output
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("UPDATE drives SET source = 'an imporx'", "has lost its source"),
        ("DELETE FROM drives WHERE number = 1", "are now recovered-1"),
    ],
)
def test_readings_outlast_their_drives_row(space, path, change, said):
    before = counts(path)
    sql(path, change)
    assert REMEDY in space.problems()[0][2]
    assert said in space.run("doctor", "--repair").stdout
    assert counts(path) == before


def test_a_bad_page_costs_only_its_own_rows(space, path):
    with space.workspace().state.writing() as db:
        readings.append(db, ((1, Reading(at, boot="marked")) for at in range(2000)))
    data, before = bytearray(path.read_bytes()), counts(path)["readings"]
    page = slice(len(data) - 5 * 4096, len(data) - 4 * 4096)
    lost = data[page].count(b"marked")
    data[page] = bytes(4096)
    path.write_bytes(data)
    assert "some of readings" in space.run("doctor", "--repair").stdout
    assert lost and counts(path)["readings"] == before - lost


def test_a_bad_row_among_very_many_is_met_too_and_no_cache_hides_it(space, path, monkeypatch):
    monkeypatch.setattr(readings, "MANY_ROWS", 0)
    spoil_a_counter(path)
    space.run("sync")
    assert REMEDY in space.problems()[0][2] and space.drive()["lifetime_bytes"]


def test_a_repair_that_fails_changes_nothing(space, path, monkeypatch):
    def fail(*_):
        raise OSError(28, os.strerror(28))

    spoil_a_counter(path)
    (path.parent / "write.lock").touch()
    before = tree(space.root)
    monkeypatch.setattr(salvage, "_settle_orphans", fail)
    assert "free some space" in space.refused("doctor", "--repair")
    assert tree(space.root) == before


def test_a_repair_that_is_killed_changes_nothing(space, path):
    spoil_a_counter(path)
    before = path.read_bytes()
    script = (
        "import os, fenris.app.main, fenris.core.state.salvage as salvage\n"
        "salvage._settle_orphans = lambda *_: os._exit(9)\n"
        "fenris.app.main.main()"
    )
    arguments = "--dir", space.root, "doctor", "--repair"
    killed = subprocess.run([sys.executable, "-c", script, *arguments])
    assert (killed.returncode, path.read_bytes()) == (9, before)
    space.run("doctor", "--repair")
    assert is_sound(path) and not (path.parent / "repair").exists()
