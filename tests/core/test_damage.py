"""Damage that SQLite does not notice is named, stops nothing else, and is repaired."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from typing import get_args

import pytest

from fenris.alerts.rules import DeliveryFailure
from fenris.core.problems import FenrisError
from fenris.core.state import checking, salvage, schema
from fenris.core.state.database import recall, remember
from fenris.core.state.salvage import is_sound
from fenris.core.times import iso
from fenris.drives.origin import Source
from fenris.drives.rules.history import Reading
from fenris.drives.store import readings
from fenris.recs.rules.rec import Disposition, Status
from fenris.recs.rules.vocabularies import StatusMeaning
from fenris.value.rules.proposals import AnswerKind
from tests.core.damaging import stored_workspace, try_cache, try_state
from tests.support import NOW, tree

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
    return {table: sql(path, f"SELECT count(*) FROM {table}")[0][0] for table in schema.TABLES}


def spoil_a_counter(path):
    sql(path, "UPDATE readings SET counter = '12x4' WHERE number = 9")


def test_every_column_has_a_model_and_the_stored_workspace_fills_every_table(path):
    tables = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert {name for (name,) in tables} == {*schema.TABLES, "sqlite_sequence"}
    for table in schema.TABLES:
        columns = {name for _, name, *_ in sql(path, f"PRAGMA table_info({table})")}
        assert columns == set(checking.MODELS[table].model_fields)
    assert set(checking.RecStateJson.model_fields) == schema.REC_STATE_KEYS
    assert all(counts(path).values()) and is_sound(path)


@pytest.mark.parametrize(
    ("names", "enum"),
    [
        (schema.SourceName, Source),
        (checking.StatusName, Status),
        (checking.DispositionName, Disposition),
        (checking.MeaningName, StatusMeaning),
        (checking.AnswerName, AnswerKind),
        (checking.FailureName, DeliveryFailure),
    ],
)
def test_the_models_know_every_value_of_a_stored_enum(names, enum):
    assert set(get_args(names)) == set(enum)


def test_a_remembered_name_need_not_be_text(space, path):
    with space.workspace().state.writing() as db:
        remember(db, "mount_points", {"caf\udce9": ["/caf\udce9"]})
    assert is_sound(path)


def test_a_sound_database_is_used_without_loading_the_models(space):
    space.run("service", "resume")  # Any write checks the rows of an older release, once.
    script = (
        "import sys; from fenris.app.cli import fenris\n"
        "for words in 'sync', 'status', 'rec skip later', 'rec undo':\n"
        "    fenris(['--dir', sys.argv[1], '--now', sys.argv[2], *words.split()],"
        " standalone_mode=False)\n"
        "assert 'fenris.core.state.checking' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, space.root, iso(NOW)], check=True)


def test_an_error_is_blamed_on_damage_only_if_there_is_some(space, path):
    def misuse_the_epoch():
        with space.workspace().state.writing() as db:
            return sum(recall(db, "readings_epoch"))

    with pytest.raises(TypeError):
        misuse_the_epoch()
    sql(path, "UPDATE remembered SET value = '[[]]' WHERE key = 'readings_epoch'")
    with pytest.raises(FenrisError, match=REMEDY):
        misuse_the_epoch()


def test_a_decision_is_not_undone_from_a_damaged_entry(space, path):
    space.run("rec", "skip", "later")
    sql(path, "UPDATE journal SET after = replace(after, 'disposition', 'dispositiom')")
    before = tree(space.root / "recs")
    assert REMEDY in space.refused("rec", "undo")
    assert tree(space.root / "recs") == before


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
        ("readings", "boot_bytes = NULL WHERE number = 9", "rec list"),
        ("remembered", "value = '17e11' WHERE key = 'sampled_at'", "rec list"),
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
        (b"drives (\n    number", b"drives (\n    numbex"),
        (b"at INTEGER NOT NULL, acknowledged_at", b"at /*TEGER NOT NULL, acknowledged*/t"),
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


def test_no_cache_hides_a_bad_row(space, path):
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


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sampled_at", "99917815248000"),
        ("sampled_at", '"x"'),
        ("mount_points", '{"a": [5]}'),
        ("deliveries", '[{"tries": "1"}]'),
    ],
)
def test_a_remembered_value_of_another_form_is_damage_even_after_a_write(space, path, key, value):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT OR REPLACE INTO remembered VALUES (?, ?)", (key, value))
    with space.workspace().state.writing() as db:
        remember(db, "paused", True)
    assert REMEDY in space.problems()[0][2]
    assert "damaged" in space.run("doctor").stdout
