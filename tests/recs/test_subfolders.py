"""Recs in the folders under a door's own."""

import threading

from fenris.app.monitor.watcher import Watcher
from fenris.engine.reader import Reader
from fenris.recs.doors import input_folders
from fenris.recs.pairing import paired
from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.recs.store import folder as rec_folder
from tests.support import NOW, eventually

OPEN = "---\nstatus: open\ncreated_at: 2026-06-01\n---\nTrim ACME\n"
DEEP = "[doors.home]\nsubfolders = true\n"


def ids(space, door="home"):
    report = space.report()
    assert (report.problems, report.notices) == ((), ())
    return sorted(rec.id for rec in report[RecsSection].door(door).recs)


def test_unread_recs_get_a_notice_until_the_setting_is_given(space):
    space.rec("r1", door="home/2026/11")
    (notice,) = space.report().notices
    assert "2026/11/ are not read; set doors.home.subfolders = true" in notice
    space.settings(DEEP)
    assert ids(space) == ["r1"]
    space.settings(DEEP.replace("true", "false"))
    assert ids(space) == []


def test_folders_with_another_use_are_neither_read_nor_noticed(space):
    for name in (".trash/a", "Templates/b", "_templates/c", "adr-template", "work/d", "notes/e"):
        space.write(f"recs/home/{name}.md", OPEN)
    space.write("recs/home/pictures/README.md", "No rec.")
    (space.root / "recs/home/loop").symlink_to(space.root / "recs")
    others = '[doors.work]\npath = "recs/home/work"\n[doors.other]\ncorpus = "recs/home/notes"\n'
    for own in ("", DEEP):
        space.settings(own + others)
        report = space.report()
        assert (report[RecsSection].door("home").recs, report.notices) == ((), ())


def test_a_backlog_gives_its_tasks_and_not_its_documents_or_archive(space):
    space.settings(DEEP + 'path = "backlog"')
    for folder, id_ in {"tasks": 1, "completed": 2, "archive/tasks": 1, "docs": 3}.items():
        space.write(f"backlog/{folder}/{id_}.md", f"---\nid: t{id_}\n---\n")
    assert ids(space) == ["t1", "t2"]


def test_files_of_one_name_are_two_recs(space):
    space.settings(DEEP)
    first, second = (space.write(f"recs/home/{month}/plan.md", OPEN) for month in ("may", "june"))
    assert ids(space) == ["june/plan", "may/plan"]
    space.run("rec", "skip", "may/plan")
    assert ("skipped" in first.read_text(), second.read_text()) == (True, OPEN)
    space.run("rec", "undo")
    assert first.read_text() == OPEN


def test_files_of_one_name_both_stay_beside_a_table():
    files = [Rec("home", month, "", NOW, path=f"/{month}/plan.md") for month in ("may", "june")]
    assert [file for file, _ in paired(files, [])] == files


def test_an_id_given_twice_names_the_other_folder(space):
    space.settings(DEEP)
    space.rec("r", door="home/may")
    space.rec("r", door="home/june")
    assert "also in ../may/r.md" in space.problems()[0][2]


def test_the_search_for_unread_recs_opens_few_files(space, monkeypatch):
    for number in range(300):
        space.write(f"notes/{number % 60}/{number}.md", "No rec.")
    looked_at = []
    monkeypatch.setattr(rec_folder, "stamp", looked_at.append)
    space.report()
    assert len(looked_at) == rec_folder.SAMPLED_FILES


def test_a_new_subfolder_is_watched(space):
    space.settings(DEEP)
    space.rec("first")
    reader, seen, lock = Reader(space.workspace()), set(), threading.Lock()

    def look():
        with lock:
            seen.update(rec.id for rec in reader.report()[RecsSection].door("home").recs)

    watcher = Watcher(lambda: input_folders(reader.workspace, reader.settings().settings), look)
    watcher.start()
    try:
        for id_ in ("one", "two", "three"):
            space.rec(id_, door="home/2026/11")
            eventually(lambda id_=id_: id_ in seen)
    finally:
        watcher.stop()
