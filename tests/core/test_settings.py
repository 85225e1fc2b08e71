import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core import settings_file
from fenris.core.settings import Settings
from fenris.drives.section import DrivesSection
from fenris.engine.reader import Reader
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.section import RecsSection
from fenris.series.regime import REGIME_CAP_DAYS
from tests.support import NOW


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("[drives]\n\nsampel = false", 3, "drives.sampel: there is no such setting"),
        ('[drives]\nregime_cap_days = "long"', 2, "should be a valid integer"),
        ("[lift]\nlookback_days = 0", 2, "from 1 to 36,500 days"),
        ('[tables]\ntrade = { database = "x" }', 2, "no such table"),
        ('[tables]\ntrades = { table = "x" }', 2, "neither a path nor"),
        ("[alerts]\nnotify = [1]", 2, "valid string"),
        ('[keys]\nskip = "d"', 2, "also the key of dismiss"),
        ('[keys]\nskip = "4"', 2, "not a key"),
        ('[keys]\nfly = "f"', 2, "no such action"),
        ("[drives]\nregime_cap_days = 36501", 2, "from 1 to 36,500 days"),
        ("[doors.other.weights]\na = 0\nb = -1", 3, "zero or more; correct it; the door is"),
        ("[drives]\nlive_seconds = 0.5", 2, "from 1 to 60 seconds"),
        ("[drives]\nlive_seconds = nan", 2, "a finite number"),
        ('[doors.other.statuses]\ndone = "won"', 2, "one of open, acted, acted_modified"),
        ("drives = 3", 1, "a table"),
    ],
)
def test_a_bad_setting_is_a_problem_with_its_line_and_the_others_apply(space, text, line, said):
    space.settings(f"{text}\n[doors.home]\nwindow_days = 7\n")
    [(file, found_line, message)] = space.problems()
    assert (file, found_line, space.door()["window_days"]) == ("fenris.toml", line, 7)
    assert said in message


@pytest.mark.parametrize("text", ["[doors.home]\nreadonly = true", "[doors.home\nread_only = true"])
def test_a_door_whose_settings_are_in_doubt_is_shown_and_not_written(space, text):
    space.rec("a")
    space.settings(text)
    assert space.door()["open"] == 1
    assert "fenris.toml" in space.refused("rec", "skip", "a")


def test_each_receiver_that_is_no_text_is_a_problem_and_the_others_keep_their_numbers(space):
    loaded = settings_file.load(space.settings('[alerts]\nnotify = [1, 2, "env:MY_URL"]'))
    named = [problem.message.partition(":")[0] for problem in loaded.problems]
    assert named == ["alerts.notify, receiver 1", "alerts.notify, receiver 2"]
    assert loaded.settings.alerts.notify == ["", "", "env:MY_URL"]


def test_the_constants_that_the_settings_repeat_are_those_of_the_subjects():
    assert Settings().drives.regime_cap_days == REGIME_CAP_DAYS
    assert settings_file.STORAGE_DOOR == STORAGE_DOOR


def test_a_chosen_key_may_leave_an_action_that_is_not_essential_without_one(space):
    assert settings_file.load(space.settings('[keys]\nskip = "l"')).problems == ()


def test_settings_may_be_saved_as_windows_does(space):
    space.write("fenris.toml", '[doors."café"]\r\nwindow_days = 7\r\n'.encode("utf-16"))
    assert space.door("café")["window_days"] == 7


def test_a_path_that_does_not_exist_is_a_problem(space):
    space.settings('[doors.home]\npath = "~/no/such/folder"\n')
    assert "there is no folder" in space.problems()[0][2]


def test_init_writes_settings_that_are_all_valid_and_overwrites_nothing(space):
    space.run("init")
    path = space.root / "fenris.toml"
    lines = (
        line.removeprefix("# ")
        for line in path.read_text().splitlines()
        if "=" in line or "[" in line
    )
    path.write_text(text := "\n".join(lines))
    space.run("init")
    assert (path.read_text(), settings_file.load(path).problems) == (text, ())


NAMES = [
    "drives",
    "doors",
    "tables",
    "alerts",
    "lift",
    "keys",
    "drift",
    "x",
    "path",
    "match",
    "weights",
    "notify",
    "skip",
    "trades",
    "database",
]
VALUES = ("1", "-1", '"x"', '""', "true", "[1]", '["a"]', "{}", "nan", "2026-01-01", "[{a = 1}]")


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4), st.sampled_from(VALUES))
    )
)
def test_any_settings_load(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_text("".join(f"{'.'.join(names)} = {value}\n" for names, value in entries))
    loaded = settings_file.load(path)
    assert all(";" in problem.message for problem in loaded.problems)


def test_a_section_whose_inputs_are_unchanged_keeps_its_identity(space):
    space.days([50] * 20)
    space.rec("a", "one")
    space.rec("a", "two")
    reader = Reader(space.workspace())
    before = reader.report()
    space.rec("b", "two")
    after = reader.report()
    assert after[DrivesSection].ssds is before[DrivesSection].ssds
    unchanged, changed = after[RecsSection].doors[:2]
    assert unchanged is before[RecsSection].doors[0]
    assert (len(changed.recs), after.valid_until > NOW) == (2, True)
