"""Folders that other tools keep. The files are generated, in those tools' layouts."""

import json
import re
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from fenris.app.cli import fenris
from fenris.core.settings_file import load
from fenris.engine.reader import Reader
from fenris.recs.section import RecsSection
from tests.app_tables import App
from tests.support import NO_SAMPLING, NOW, Space, ago

FILES = {
    "backlog": "id: r\nstatus: To Do\nassignee: []\ncreated_date: '2026-06-03 09:15'",
    "started": "id: r\nstatus: In Progress\ncreated_date: '2026-06-03'",
    "madr": '# optional\nstatus: "proposed"\ndate: 2026-06-03\ndecision-makers: Ann',
    "capital": "status: Proposed\ndate: 2026-06-03",
    "list": "created: 2026-06-03\nstatus:\n  - open",
    "brackets": "created: '[[2026-06-03]]'\nstatus: ['TODO'] # why",
    "link": 'created: 2026-06-03\nstatus: "[[In progress]]"',
    "tasknotes": "status: open\ndateCreated: 2026-06-03T08:00:00Z",
    "json": '{"status": ["todo"], "created": "2026-06-03"}',
    "beans": "# r\nstatus: todo\ntype: task\ncreated_at: 2026-06-03T10:00:00Z",
    "file-todos": 'status: ready\nissue_id: "003"\ncreated: 2026-06-03',
    "own": "status: open\ncreated: 2026-06-03",
}
# The status after acting, skipping and dismissing.
WRITTEN = {
    "backlog": ("Done", "Done", "Done"),
    "started": ("Done", "Done", "Done"),
    "madr": ("accepted", "rejected", "rejected"),
    "capital": ("Accepted", "Rejected", "Rejected"),
    "list": (["done"], ["cancelled"], ["cancelled"]),
    "brackets": (["DONE"], ["CANCELLED"], ["CANCELLED"]),
    "link": ("[[Done]]", "[[Cancelled]]", "[[Cancelled]]"),
    "tasknotes": ("done", "done", "done"),
    "json": (["done"], ["cancelled"], ["cancelled"]),
    "beans": ("completed", "scrapped", "scrapped"),
    "file-todos": ("complete", "wont_fix", "wont_fix"),
    "own": ("acted", "acted", "dismissed"),
}
ACTED = "acted_as_prescribed"
ACTIONS = ["snooze r --days 2", "amend r --note x", "skip r", "act r --fit 4", "undo", "undo"]


def note(space, keys, name="r"):
    return space.write(f"recs/home/{name}.md", f"---\n{keys}\n---\n\nMove 5% into bonds.\n")


def keys_in(path):
    return yaml.safe_load(path.read_text().split("---")[1])


def set_status(path, status):
    path.write_text(re.sub(r"(?m)^status: .*", f"status: {status}", path.read_text()))


def only_rec(space):
    report = space.report()
    assert not report.problems
    (rec,) = report[RecsSection].door("home").recs
    return rec


@pytest.mark.parametrize("tool", FILES)
def test_a_decision_is_written_in_the_files_own_words_and_undone(space, tool):
    path = note(space, FILES[tool])
    before = path.read_bytes()
    assert only_rec(space).state.is_waiting(NOW)
    assert f"{only_rec(space).created_at:%F}" == "2026-06-03"
    decisions = {"act": ACTED, "skip": "skipped", "dismiss": "dismissed"}
    for (command, disposition), status in zip(decisions.items(), WRITTEN[tool], strict=True):
        space.run("rec", command, "r", "--fit", 4)
        assert keys_in(path)["status"] == status
        state = only_rec(space).state
        assert (state.disposition, state.fit, state.acted_at) == (disposition, 4, NOW)
        space.run("rec", "undo")
        assert path.read_bytes() == before


@pytest.mark.parametrize("tool", sorted(FILES.keys() - {"own"}))
def test_a_snooze_and_its_end_leave_the_status_alone(space, tool):
    space.settings(NO_SAMPLING)
    path = note(space, FILES[tool])
    status = keys_in(path)["status"]
    space.run("rec", "snooze", "r", "--days", 2)
    assert only_rec(space).state.is_snoozed(NOW)
    assert keys_in(path)["status"] == status
    space.now = ago(-3)
    space.run("sync")
    assert (only_rec(space).state.status, keys_in(path)["status"]) == ("open", status)


def test_a_list_keeps_its_layout(space):
    path = note(space, FILES["list"])
    space.run("rec", "skip", "r")
    assert "status:\n  - cancelled\n" in path.read_text()


@pytest.mark.parametrize("layout", ["---\n{}\n---\nBody\n", "{}\nBody\n"])
def test_json_stays_json_through_every_action(space, layout):
    space.settings(NO_SAMPLING)
    source = json.dumps({"id": "r", "status": "To Do"}, indent=2)
    path = space.write("recs/home/r.md", layout.format(source))
    for command in ("rec snooze r --days 1", "sync", "rec act r --fit 4", "rec undo"):
        space.run(*command.split())
        space.now += NOW - ago(2)
        values, _ = json.JSONDecoder().raw_decode(path.read_text().removeprefix("---\n"))
        assert values["status"] == ("Done" if "act" in command else "To Do")


@pytest.mark.parametrize(
    ("status", "disposition"),
    [
        ("DONE", ACTED),
        ("✅ Done", ACTED),
        ("[accepted]", ACTED),
        ("[skipped]", "skipped"),
        ("Won't Do", "dismissed"),
        ("superseded by [ADR-0005](0005-example.md)", "dismissed"),
        ("in-progress", None),
        *((status, None) for status in ("new", "Active", "ready")),
        *((status, "dismissed") for status in ("wont_fix", "Won't Fix", "wontfix", "scrapped")),
        ("[]", None),
    ],
)
def test_a_status_is_read_with_no_setting(space, status, disposition):
    note(space, f"status: {status}")
    assert only_rec(space).state.disposition == disposition


def test_two_statuses_are_a_problem(space):
    note(space, "status: [todo, done]")
    assert "write a single value" in space.problems()[0][2]


@pytest.mark.parametrize(
    ("tool", "command", "status", "disposition"),
    [
        ("backlog", "skip", "In Progress", None),
        ("tasknotes", "act", "open", None),
        ("madr", "dismiss", "accepted", ACTED),
        ("madr", "act", "rejected", "dismissed"),
    ],
)
def test_the_tools_later_status_replaces_a_decision(space, tool, command, status, disposition):
    path = note(space, FILES[tool])
    space.run("rec", command, "r", "--fit", 2)
    set_status(path, status)
    state = only_rec(space).state
    assert (state.disposition, state.fit) == (disposition, None)


def test_a_decision_that_is_superseded_was_still_acted_on(space):
    path = note(space, FILES["madr"])
    space.run("rec", "act", "r", "--fit", 5)
    set_status(path, "superseded by ADR-0009")
    assert only_rec(space).state[1:4] == (ACTED, NOW, 5)


def test_a_reopened_task_is_decided_afresh(space):
    path = note(space, FILES["backlog"])
    space.run("rec", "snooze", "r", "--days", 7)
    space.run("rec", "act", "r", "--fit", 5)
    set_status(path, "To Do")
    reopened = path.read_bytes()
    assert only_rec(space).state.is_waiting(NOW)
    space.run("rec", "skip", "r")
    assert only_rec(space).state[1:4] == ("skipped", NOW, None)
    space.run("rec", "undo")
    assert path.read_bytes() == reopened


def test_a_task_that_is_finished_during_a_snooze_dates_from_then(space):
    path = note(space, FILES["tasknotes"])
    space.run("rec", "snooze", "r", "--days", 7)
    set_status(path, "done\ncompletedDate: 2026-06-17")
    space.now = ago(-3)
    assert only_rec(space).state[1:3] == (ACTED, ago(-2, hours=12))


def test_a_skip_is_remembered_when_backlog_drops_fenris_keys(space):
    note(space, FILES["backlog"])
    space.run("rec", "skip", "r", "--fit", 2)
    path = note(space, FILES["backlog"].replace("To Do", "Done") + "\nupdated_date: '2026-06-16'")
    space.now = ago(-2)
    assert only_rec(space).state[1:4] == ("skipped", NOW, 2)
    set_status(path, "To Do")
    assert only_rec(space).state.disposition is None


def test_long_done_tasks_are_in_neither_the_queue_nor_the_rate(space):
    space.now = None  # so that the undated files are new
    for number in range(6):
        note(space, "status: Done\ncreated_date: '2021-01-05'", f"old{number}")
        note(space, "status: done", f"undated{number}")
    today = space.workspace().now()
    note(space, f"status: Done\ncreated_date: '2021-01-05'\nupdated_date: '{today:%F %R}'")
    door = space.report()[RecsSection].door("home")
    assert (len(door.recs), door.waiting, door.rate) == (13, (), (1, 0, 0))


def test_an_unknown_status_names_a_setting_that_works(space):
    note(space, "status: Someday")
    ((_, line, message),) = space.problems()
    setting = re.search(r"doors\.home\.statuses = \{.*\}", message)[0]
    assert (line, tomllib.loads(setting).keys()) == (2, {"doors"})
    space.settings(setting)
    assert only_rec(space).state.is_waiting(NOW)


def test_a_doors_own_statuses_are_read_and_written(space):
    space.settings('[doors.home.statuses]\n"🌱" = "open"\nShipped = "acted"\nNope = "dismissed"')
    path = note(space, "status: 🌱")
    for command, status in (("act", "Shipped"), ("skip", "Nope"), ("dismiss", "Nope")):
        space.run("rec", command, "r", "--fit", 3)
        assert keys_in(path)["status"] == status
        assert space.json("rec", "show", "r")["body"] == "Move 5% into bonds."
        space.run("rec", "undo")
    set_status(path, "SHIPPED")
    assert only_rec(space).state.disposition == ACTED


def test_a_status_must_mean_something_known(space):
    (problem,) = load(space.settings('[doors.home.statuses]\nShipped = "finished"')).problems
    assert "doors.home.statuses.Shipped: it should be one of open, acted" in problem.message


def test_a_rows_changes_reach_the_file_in_its_own_words(space):
    space.settings(f'{NO_SAMPLING}[doors.home]\ndatabase = "sqlite:///app.db"')
    path = note(space, FILES["backlog"])
    with closing(sqlite3.connect(space.root / "app.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE recommendations (id, status, acted_disposition, snoozed_until)")
        db.execute("INSERT INTO recommendations VALUES ('r', 'open', NULL, NULL)")
        space.run("sync")
        for row, status in (
            (("snoozed", None, "2026-06-18"), "To Do"),
            (("acted", "skipped", "2026-06-18"), "Done"),
            (("open", None, "2026-06-18"), "To Do"),
        ):
            change = "SET status = ?, acted_disposition = ?, snoozed_until = ?"
            db.execute(f"UPDATE recommendations {change}", row)
            space.run("sync")
            space.run("sync")
            assert (keys_in(path)["status"], only_rec(space).state[:2]) == (status, row[:2])
        set_status(path, "Done")
        space.run("sync")
        assert db.execute("SELECT acted_disposition FROM recommendations").fetchall() == [(ACTED,)]


@pytest.mark.parametrize(
    ("tool", "others", "acted", "dismissed"),
    [
        ("backlog", ["Done", "Won't Do"], "Done", "Won't Do"),
        ("backlog", ["accepted"], "Done", "Done"),
        ("tasknotes", ["finished", "abandoned", "dropped", "dropped"], "finished", "dropped"),
        ("link", ["'[[Complete]]'", "Declined"], "[[Complete]]", "[[Declined]]"),
        ("beans", ["done", "cancelled"], "completed", "scrapped"),
        ("madr", ["done", "cancelled"], "accepted", "rejected"),
    ],
)
def test_a_decision_takes_the_folders_word_unless_the_tools_are_fixed(
    space, tool, others, acted, dismissed
):
    path = note(space, FILES[tool])
    for number, status in enumerate(others):
        note(space, f"status: {status}", f"other{number}")
    for command, status, disposition in (("act", acted, ACTED), ("skip", dismissed, "skipped")):
        space.run("rec", command, "r", "--fit", 3)
        assert keys_in(path)["status"] == status
        assert space.json("rec", "show", "r")["acted_disposition"] == disposition
        space.run("rec", "undo")


@pytest.mark.parametrize(
    ("name", "statuses", "written"),
    [
        ("backlog/config.yml", '["To Do", "Dropped", "Done"]', "Dropped"),
        ("backlog.config.yml", '["To Do", "Dropped", "Done"]', "Dropped"),
        ("backlog/config.yml", '["To Do", "Done"]', "Done"),
        ("backlog/config.yml", "[broken", "Done"),
    ],
)
def test_a_status_that_backlog_offers_is_written_before_any_task_has_it(
    space, name, statuses, written
):
    space.settings('[doors.home]\npath = "project/backlog/tasks"')
    space.write(f"project/{name}", f'project_name: "demo"\nstatuses: {statuses}\n')
    path = space.write("project/backlog/tasks/r.md", f"---\n{FILES['backlog']}\n---\n")
    space.run("rec", "dismiss", "r")
    assert keys_in(path)["status"] == written


def saved_by_its_tool(path):
    """Drop the keys that the tool does not know, as Backlog.md and Beans do."""
    known = r"---|#|(id|status|assignee|type|created_date|created_at):"
    lines = path.read_text().partition("\n\n")[0].splitlines()
    path.write_text("\n".join(line for line in lines if re.match(known, line)) + "\n\nBody\n")


@pytest.mark.parametrize("tool", ["backlog", "beans"])
def test_a_snooze_outlasts_the_tools_saving_and_ends_on_time(space, tool):
    space.settings(NO_SAMPLING)
    path = note(space, FILES[tool])
    space.run("rec", "snooze", "r", "--days", 3, "--note", "after the move")
    snoozed = only_rec(space).state
    saved_by_its_tool(path)
    set_status(path, "in-progress")
    saved = path.read_bytes()
    space.run("sync")
    assert (only_rec(space).state, path.read_bytes()) == (snoozed, saved)
    space.now = ago(-4)
    assert only_rec(space).state.is_waiting(space.now)
    assert "its snooze has ended" in space.run("sync").stdout
    saved_by_its_tool(path)
    assert "nothing to do" in space.run("sync").stdout
    space.run("rec", "snooze", "r", "--days", 1)
    state = only_rec(space).state
    assert (state.snooze_count, state.note) == (2, "after the move")


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.booleans()), min_size=1, max_size=5))
@settings(max_examples=10)
def test_the_tools_saving_changes_no_state_whatever_is_done_before_and_after(steps):
    with tempfile.TemporaryDirectory() as folder:
        kept, saved = Space(Path(folder, "kept")), Space(Path(folder, "saved"))
        note(kept, FILES["started"])
        path, monitor = note(saved, FILES["started"]), Reader(saved.workspace())
        for action, is_saved in steps:
            for space in (kept, saved):
                words = ["--dir", str(space.root), "--now", str(NOW), "rec", *action.split()]
                CliRunner().invoke(fenris, words, catch_exceptions=False)  # some are refused
            if is_saved:
                saved_by_its_tool(path)
            (shown,) = monitor.report()[RecsSection].door("home").recs
            assert shown.state == only_rec(kept).state
            assert keys_in(path)["status"] == keys_in(kept.root / "recs/home/r.md")["status"]


def test_a_snooze_that_is_removed_by_hand_has_ended(space):
    path = note(space, FILES["backlog"])
    space.run("rec", "snooze", "r", "--days", 3)
    path.write_text(re.sub(r"snoozed_until: .*\n", "", path.read_text()))
    assert only_rec(space).state.is_waiting(NOW)


def test_a_new_task_with_a_removed_ones_id_is_not_snoozed(space):
    note(space, FILES["backlog"])
    space.run("rec", "snooze", "r", "--days", 7)
    note(space, FILES["backlog"].replace("06-03", "06-16"))
    space.now = ago(-2)
    assert only_rec(space).state.is_waiting(space.now)


def test_the_tools_saving_does_not_end_the_snooze_of_a_row(space, database):
    app = App(space, database, "text ids")
    app.add("r", file=False)
    path = note(space, FILES["backlog"])
    space.run("rec", "snooze", "r", "--days", 3)
    saved_by_its_tool(path)
    space.run("sync")
    assert only_rec(space).state.is_snoozed(NOW)
    assert app.get("r", "status", "snooze_count") == ("snoozed", 1)


@pytest.mark.parametrize(("other", "disposition"), [("Won't Do", ACTED), ("Done", "skipped")])
def test_done_stands_for_a_skip_only_if_the_skip_was_written_so(space, other, disposition):
    path = note(space, FILES["backlog"])
    note(space, f"status: {other}", "other")
    space.run("rec", "skip", "r")
    space.run("rec", "amend", "r", "--note", "not now")
    saved_by_its_tool(path)
    assert space.json("rec", "show", "r")["acted_disposition"] == "skipped"
    note(space, "status: Won't Do", "other")
    set_status(path, "Done")
    assert space.json("rec", "show", "r")["acted_disposition"] == disposition
