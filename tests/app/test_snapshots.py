"""The screens, as SVG in snapshots/. `make snapshots` writes them again: look before accepting."""

from types import SimpleNamespace

import pytest

from fenris.app.demo import generating
from fenris.app.monitor.app import Monitor
from tests.screen import Screen
from tests.support import NOW


@pytest.fixture
def snap(snap_compare, space):
    def compare(size=(80, 24), keys=(), shows=""):
        async def drive(pilot):
            await pilot.pause()
            await Screen(pilot).hides("looking…")
            await pilot.press(*keys)
            await Screen(pilot).shows(shows)
            await pilot.pause(0.2)

        return snap_compare(Monitor(space.workspace()), terminal_size=size, run_before=drive)

    return compare


@pytest.fixture
def story(space):
    generating.generate(space.root, NOW)


def test_empty(snap):
    assert snap()


@pytest.mark.parametrize("size", ["80x24", "140x40", "200x50", "50x50"])
def test_demo(snap, story, size):
    assert snap(tuple(map(int, size.split("x"))), shows="Chips are")


@pytest.mark.parametrize("size", ["50x30", "80x24", "110x30", "200x50"])
def test_first_screen(snap, machine, monkeypatch, size):
    """One drive and no history. The demo's setting supplies the ticks."""
    wear = {"percentage_used": 4, "power_on_hours": 5456}
    three_days = SimpleNamespace(monotonic=lambda: 3 * 86400)
    monkeypatch.setattr("fenris.linux.disks.time", three_days)
    machine.nvme(0, "GENERATED1", 55_000_000, 586 * 10**9, model="Samsung 980 PRO 2TB", **wear)
    machine.collect(seconds=0)
    machine.space.settings("demo = true\n")
    assert snap(tuple(map(int, size.split("x"))), shows="ingest.py began")


def test_storage_rec(snap, story):
    assert snap((116, 44), "jj", shows="went from")


def test_light(snap, story):
    assert snap(keys="t", shows="Chips are")


def test_no_color(snap, story, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap(shows="Chips are")


LEVELS = {
    "supported": {"gigabytes": [45, 50, 62] * 33},
    "limited": {"gigabytes": [45, 50, 62] * 3, "rating": None, "percent_used": 9},
    "unavailable": {
        "gigabytes": [45, 50, 62] * 9,
        "total": None,
        "spare": 4,
        "spare_threshold": 10,
    },
}


@pytest.mark.parametrize("level", LEVELS)
def test_confidence(snap, space, level):
    space.days(**LEVELS[level])
    space.run("sync")
    assert snap(shows="No lifespan" if level == "unavailable" else level.title())


PROMPTS = {
    "trade": ("l", "entry price"),
    "fit": ("a", "How well"),
    "snooze": ("z", "how many days"),
    "note": ("n", "1 to 5"),
    "rating": ("b", "rated TBW"),
    "filter": ("/fit", "filtered"),
    "copy": ("2y", "Copy which"),
    "approve": (("tab", "p"), "Approve which"),
}


@pytest.mark.parametrize("name", PROMPTS)
def test_prompt(snap, story, name):
    assert snap((80, 24), *PROMPTS[name])


DETAILS = {
    "journal": ("T", "P&L so far"),
    "review": ("R", "Earned"),
    "help": ("?", "What is selected"),
    "alerts": ("A", "acknowledges"),
    "drive": (("1", "enter"), "Confidence: "),
    "writer": (("2", "enter"), "Next step"),
    "door": (("tab", "enter"), "proposals"),
    "model": (("tab", "tab", "enter"), "Forecasts: mean error"),
    "caution": (("tab", "tab", "j", "j", "j", "enter"), "too cautious? From"),
}


@pytest.mark.parametrize("name", DETAILS)
def test_detail(snap, story, name):
    assert snap((100, 36), *DETAILS[name])
