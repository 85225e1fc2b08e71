"""Crashes, full disks and damaged stores: no rec file is damaged, and the user is told."""

import contextlib
import os
import pickle
import shlex
import sqlite3
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from fenris.app.demo import generating
from fenris.core import cache, files
from fenris.core.state import schema
from fenris.recs.deciding import undo_rec
from fenris.recs.section import RecsSection
from tests.support import FENRIS, NOW, as_nobody, need, tree


def test_a_writer_killed_at_two_hundred_random_moments_loses_nothing(space):
    space.now = None  # the writers go by the real clock
    originals = {f"r{n}": space.rec(f"r{n}").read_bytes() for n in range(200)}
    command = [sys.executable, Path(__file__).with_name("killed_writer.py"), space.root]
    confirmed = dict(map(str.split, subprocess.check_output(command, text=True).splitlines()))
    space.run("sync")
    report = space.report()
    assert (len(report[RecsSection].doors[0].recs), report.problems) == (200, ())
    assert confirmed, "no writer lived long enough to write"
    for rec in report[RecsSection].doors[0].recs:
        if rec.id in confirmed:
            last = -1 if confirmed[rec.id] == "None" else int(confirmed[rec.id][1:])
            assert rec.state.disposition == "skipped"
            assert rec.state.note in (f"n{last}" if last >= 0 else None, f"n{last + 1}")
    for rec in report[RecsSection].doors[0].recs[::10]:
        while Path(rec.path).read_bytes() != originals[rec.id]:
            undo_rec(space.workspace(), report[RecsSection], rec)  # fails once none is left


@pytest.mark.parametrize("full", ["", "recs"])
def test_a_full_disk_leaves_the_file_whole_and_says_so(space, tmp_path, full):
    need(
        subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode == 0,
        "unshare",
    )
    original = space.rec("a").read_text()
    space.run("sync")
    mount, fenris = space.root / full, shlex.join([*FENRIS, "--dir", str(space.root)])
    script = f"""
    cp -a {mount} {tmp_path}/copy
    mount -t tmpfs -o size=1m none {mount}; cp -a {tmp_path}/copy/. {mount}
    cat /dev/zero >{mount}/filler 2>/dev/null
    {fenris} rec skip a; echo status $?
    ls -A {space.root}/recs/home; cat {space.root}/recs/home/a.md
    rm {mount}/filler; {fenris} rec undo; {fenris} rec skip a >/dev/null; echo status $?
    """
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert done.stdout == f"status 1\na.md\n{original}status 0\n"
    assert "free some space" in done.stderr
    assert "nothing to undo" in done.stderr


@pytest.mark.parametrize("locked", ["recs/home", "recs/home/a.md", ".fenris"])
def test_what_is_read_only_is_shown_and_refuses_a_write(public_space, locked):
    path, root = public_space.rec("a"), public_space.root
    public_space.run("sync")
    for each in root.rglob("*") if os.geteuid() == 0 else ():
        os.chown(each, 65534, 65534)
    before = path.read_bytes()
    (root / locked).chmod(0o555)
    refusal, status = (
        as_nobody("--dir", root, "rec", "skip", "a"),
        as_nobody("--dir", root, "status"),
    )
    (root / locked).chmod(0o755)
    assert (refusal.returncode, path.read_bytes()) == (1, before)
    assert "check its permissions" in refusal.stderr
    assert "1 open" in status.stdout and "problem" not in status.stdout


def test_an_editors_save_between_read_and_rename_is_kept(space, monkeypatch):
    path, sync, saves = space.rec("a"), os.fsync, []

    def save_meanwhile(descriptor):
        if not saves:
            saves.append(path.write_text(path.read_text() + "Typed meanwhile.\n"))
        sync(descriptor)

    monkeypatch.setattr(files.os, "fsync", save_meanwhile)
    space.run("rec", "skip", "a")
    assert "skipped" in path.read_text() and "Typed meanwhile." in path.read_text()
    assert space.run("rec", "show", "a").stdout.count("→ skipped") == 1


@pytest.fixture
def story(space):
    generating.generate(space.root, NOW)
    space.run("sync")
    return space.json()


def damage(path, how):
    data = bytearray(path.read_bytes())
    middle = len(data) // 8192 * 4096
    if how == "noise":
        data[middle : middle + 4096] = b"\xa5" * 4096
    path.write_bytes({"garbage": b"not a database" * 99, "cut": data[:middle], "noise": data}[how])


@pytest.mark.parametrize("how", ["garbage", "cut", "noise"])
def test_a_damaged_cache_changes_no_figure_and_is_made_again(space, story, how):
    damage(space.workspace().cache.path, how)
    assert space.json() == story
    for _ in range(2):  # the first may only find the damage
        space.run("sync")
    assert space.workspace().cache.load(f"predictions:{space.root}/predictions.csv") is not None
    assert space.json() == story


def test_the_cache_never_hides_a_change_even_one_that_keeps_size_and_time(space, story):
    path = next((space.root / "recs/learning").glob("*finish*"))
    stat = path.stat()
    path.write_text(path.read_text().replace("chapter 7", "chapter 8"))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert "chapter 8" in space.run("status").stdout


def test_a_cache_cannot_run_code(space, story, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    trap = pickle.dumps(Trap())
    with contextlib.closing(sqlite3.connect(space.workspace().cache.path)) as db, db:
        db.create_function("checksum", 1, lambda key: zlib.crc32(key + trap))
        db.execute("UPDATE entries SET value = ?, sum = checksum(key)", (trap,))
    assert (space.json(), (tmp_path / "ran").exists()) == (story, False)


def test_an_input_that_changes_all_day_is_not_cached_all_day(tmp_path):
    file, big = cache.CacheFile(tmp_path), {"key": bytes(cache.REWRITES_A_DAY)}
    assert [file.save(big, day) for day in (1, 1, 1, 2)] == [["key"], ["key"], [], ["key"]]


@pytest.mark.parametrize("how", ["garbage", "cut", "noise"])
def test_a_damaged_state_database_is_named_kept_and_salvaged(space, story, how):
    state, recs = space.workspace().state.path, tree(space.root / "recs")
    with space.workspace().state.writing() as db:
        rows = [(1, at, "1") for at in range(40_000)]
        db.executemany(
            "INSERT INTO readings (drive, at, counter, boot_bytes, awake_seconds, set_aside) "
            "VALUES (?, ?, ?, 0, 0, 1)",
            rows,
        )
    damage(state, how)
    space.workspace().cache.path.unlink()
    damaged, status = state.read_bytes(), space.json()
    assert "doctor --repair" in status["problems"][0]["message"]
    assert [door["acted"] for door in status["doors"]] == [door["acted"] for door in story["doors"]]
    assert "is kept as" in space.run("doctor", "--repair").stdout
    assert [path.read_bytes() for path in state.parent.glob("state.damaged-*")] == [damaged]
    assert (tree(space.root / "recs"), space.problems()) == (recs, [])
    assert how == "garbage" or space.json()["drives"] == story["drives"]
    space.run("rec", "skip", space.json("rec", "list")[0]["id"])


def user_version(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_status_reads_an_older_format_as_it_is_and_a_writer_migrates_after_a_backup(
    space, story, monkeypatch
):
    state, found = space.workspace().state.path, len(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x);"])
    before = tree(space.root)
    assert (space.json(), tree(space.root)) == (story, before)
    space.run("sync")
    assert (user_version(state), user_version(state.with_name(f"state.format-{found}.db"))) == (
        found + 1,
        found,
    )


def test_a_migration_that_fails_changes_nothing(space, story, monkeypatch):
    found = len(schema.MIGRATIONS)
    with monkeypatch.context() as patched:
        patched.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DROP TABLE drives; NONSENSE;"])
        space.refused("service", "pause")
    assert (user_version(space.workspace().state.path), space.json()) == (found, story)


def test_a_newer_format_is_refused_and_left_alone(space, story):
    state = space.workspace().state.path
    with contextlib.closing(sqlite3.connect(state)) as db:
        db.execute("PRAGMA user_version = 99")
    before = state.read_bytes()
    assert "a newer Fenris wrote it" in space.problems()[0][2]
    assert "upgrade Fenris" in space.refused("sync")
    assert state.read_bytes() == before


def test_settings_are_cached_unless_they_hold_a_url(space):
    def cached(text):
        space.settings(text)
        space.run("sync")
        return b"marker" in space.workspace().cache.path.read_bytes()

    space.rec("a")
    assert not cached('[alerts]\nnotify = ["json://marker@127.0.0.1:1"]')
    assert not cached('[alerts]\nnotify = ["env:marker"]')
    assert cached('[alerts]\nnotify = ["env:HOOK"]\n[doors.marker]')
