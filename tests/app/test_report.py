"""What a Report gathers from its readers, and what it keeps from one build to the next."""

import pytest

from fenris.core import decoding
from fenris.core.subjects import subjects
from fenris.core.workspace import Workspace
from fenris.drives.section import DrivesSection
from fenris.engine.reader import Reader
from fenris.recs.section import RecsSection
from fenris.recs.store.folder import FILES_WORTH_CACHING
from fenris.ui.screens.items import ITEM_ACTIONS, TRADE_ACTIONS
from fenris.value.section import ValueSection
from tests.support import NO_SAMPLING, NOW, ago

REC = "---\nid: {}\ntitle: Café\nstatus: open\ncreated_at: 2026-06-14\n---\n"
VERDICTS = "date,asset,verdict\n2026-01-05,btc,HOLD\n"
NOT_UNICODE = {
    "fenris.toml": f"# café\n{NO_SAMPLING}",
    "hypotheses.csv": "id,title\nh1,Café\n",
    "days/ssd.csv": "date,bytes_written,model\n2026-06-14,5,Café\n",
    "prices/btc.csv": "date,close,note\n2026-01-05,5,café\n",
    "embeddings/home.csv": 'at,vector,note\n2026-06-14,"[1, 2]",café\n',
    "recs/home/one.md": REC.format("one"),
}


@pytest.fixture(autouse=True)
def settled_files(monkeypatch):
    """A file that was just written is otherwise read again, whatever the cache holds."""
    monkeypatch.setattr(decoding, "SETTLED_NS", 0)


@pytest.mark.parametrize("name", NOT_UNICODE)
def test_a_file_that_is_not_unicode_is_named_with_a_cold_and_a_warm_cache(space, name):
    space.settings(NO_SAMPLING)
    space.write("verdicts.csv", VERDICTS)
    path = space.write(name, NOT_UNICODE[name].encode("cp1252"))
    cold = space.json()["notices"]
    assert cold == [f"{path} is not Unicode and was read as Windows-1252; save it as UTF-8"]

    space.run("sync")
    warm = Reader(space.workspace())
    warm.report()
    assert warm.take_unsaved() == {}, "everything came from the cache"
    assert space.json()["notices"] == cold

    space.write(name, NOT_UNICODE[name])
    assert space.json()["notices"] == []


def test_the_recs_of_a_door_share_one_notice_about_their_encoding(space):
    for name in ("home/c", "home/a", "home/b", "work/d"):
        space.write(f"recs/{name}.md", REC.format(name[-1]).encode("cp1252"))
    home, work = space.json()["notices"]
    assert "home/a.md is not Unicode" in home
    assert home.endswith("(and 2 more files of its door)")
    assert "work/d.md is not Unicode" in work
    assert "more" not in work.rpartition(".md")[2]


def test_settings_that_hold_a_url_are_never_offered_to_the_cache(space):
    reader = Reader(space.workspace())
    path = space.settings(NO_SAMPLING)
    reader.settings()
    space.settings('[alerts]\nnotify = ["json://user:password@localhost"]\n')
    for _ in range(2):
        reader.settings()
        assert reader.take_unsaved() == {}
    space.settings(NO_SAMPLING)
    reader.settings()
    assert list(reader.take_unsaved()) == [str(path)]


def test_a_folder_is_cached_at_first_and_then_after_enough_changes(space):
    reader = Reader(space.workspace())

    def is_offered_after(new_rec):
        space.rec(new_rec)
        reader.report()
        return any(key.startswith("home in ") for key in reader.take_unsaved())

    offered = [n for n in range(FILES_WORTH_CACHING + 2) if is_offered_after(f"r{n}")]
    assert offered == [0, FILES_WORTH_CACHING]


def test_a_section_keeps_its_identity_until_it_says_something_else(space):
    space.days([50] * 20)
    space.decided("aas")
    space.rec("waiting", "work")
    clock = [NOW]
    reader = Reader(Workspace(space.root, clock=lambda: clock[-1]))
    first = reader.report()

    clock.append(ago(minutes=-6))
    later = reader.report()
    assert later.says_the_same(first)
    assert later[DrivesSection].ssds[0] is first[DrivesSection].ssds[0]
    assert later[RecsSection].queue is first[RecsSection].queue

    space.decided("s")
    changed = reader.report()
    assert not changed.says_the_same(first)
    assert changed[ValueSection].door("home") is not first[ValueSection].door("home")
    assert changed[ValueSection].door("work") is first[ValueSection].door("work")
    assert changed[DrivesSection].ssds[0] is first[DrivesSection].ssds[0]


@pytest.mark.parametrize("subject", subjects(), ids=lambda subject: subject.package)
def test_every_part_that_a_subject_names_is_there(subject):
    single = subject.load, subject.read, subject.questions, subject.steps, subject.status
    names = [*filter(None, single), *subject.annexes, *subject.keys, *subject.commands.values()]
    assert names
    assert all(subject.part(name) is not None for name in names)


def test_every_key_on_an_item_has_a_subject_that_handles_it():
    handled = set()
    for subject in subjects():
        for name, actions in subject.keys.items():
            methods = {each for each in dir(subject.part(name)) if each.startswith("action_")}
            assert methods == {f"action_{action}" for action in actions}
            handled.update(actions)
    assert {*ITEM_ACTIONS, *TRADE_ACTIONS} - handled == {"copy"}


def test_the_conditions_of_one_door_stay_together(space):
    for door in ("home", "work"):
        space.decided("s" * 40, door)
        space.decided("a" * 4, door, created_at=ago(23), acted_at=ago(22))
    assert [(found["subject"], found["kind"]) for found in space.json()["conditions"]] == [
        (f"door/{door}/", kind)
        for door in ("home", "work")
        for kind in ("red_band", "preference_drift")
    ]
