"""Every figure has its unit, its period and its meaning at hand. All data is generated."""

import re

import pytest

from fenris.alerts.section import AlertsSection
from fenris.alerts.views import alerts_panel
from fenris.app import overview
from fenris.drives.section import DrivesSection
from fenris.drives.views.panel import drives_panel
from fenris.recs.section import RecsSection
from fenris.recs.views.queue import recs_panel
from fenris.ui.layout import plain, rows
from tests.app_tables import App, Sqlite
from tests.screen import monitor, on_screen
from tests.support import ago

FIGURE = re.compile(r"\d[\d.,]*(?<![.,])")


def text(blocks, width=500):
    return "\n".join(map(plain, rows(blocks, width)))


@pytest.fixture
def story(space):
    space.run("demo", "--keep", space.root)
    return space


def test_every_row_of_the_demo_explains_each_figure_of_its_first_line(story):
    report = story.report()
    panels = (
        drives_panel(report[DrivesSection]),
        alerts_panel(report[AlertsSection]),
        *overview.advice_panels(report),
    )
    for item in (item for panel in panels for item in panel.items):
        explained = text(item.explain(report[item.reads]))
        assert explained, item.key
        first = next(iter(item.lines(100, expanded=False)))
        assert set(FIGURE.findall(plain(first.right))) <= set(FIGURE.findall(explained)), item.key


@pytest.mark.parametrize("command", ["status", "analyze"])
def test_the_demo_reads_without_the_manuals_words(story, command):
    said = story.run(command).stdout
    jargon = r"\bareas?\b|overdue|95%:|\bworth\b|chunk|corpus|composite|\bhits\b|MAPE|noise|5 base"
    assert not re.findall(jargon, said)


def test_an_alert_is_plain_on_screen_and_keeps_its_text_in_json(story):
    story.run("sync")
    assert "▲ CHIP forecast by model base: error up" in story.run("status").stdout
    assert any(alert["text"].startswith("CHIP 5 base: ") for alert in story.json()["alerts"])
    assert "CHIP forecast by model base: error up" in story.run("alerts").stdout
    assert any(alert["text"].startswith("CHIP 5 base: ") for alert in story.json("alerts"))


def test_the_drift_panel_starts_with_what_is_red(space):
    space.decided("aaaaa")
    vectors = [(days, "[1, 0]" if days < 7 else "[0, 1]") for days in (1, 20) for _ in range(10)]
    lines = [
        f'{{"id": {n}, "at": "{ago(days).isoformat()}", "vector": {v}}}\n'
        for n, (days, v) in enumerate(vectors)
    ]
    space.write("embeddings/home.jsonl", "".join(lines))
    first, *others = overview.advice_panels(space.report())[1].items
    assert "new subject" in text(first.lines(60, expanded=False))
    assert "weekly trend" in text(others[0].lines(60, expanded=False))


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ({"snooze_count": 3}, {"created_at": ago(20)}, "snoozed 3 times"),
        ({"created_at": ago(20)}, {"drift_score": 0.9}, "open over 14 days"),
        ({"drift_score": 0.6}, {"drift_score": 0.2}, "furthest off target (drift score 0.6)"),
        ({}, {"created_at": ago(2)}, "the newest"),
        ({}, {}, "as urgent as the next"),
        ({"created_at": ago(20)}, {"created_at": ago(30)}, "open over 14 days, and the newest"),
    ],
)
def test_the_first_rec_says_why_it_is_first(space, first, second, why):
    space.rec("a", **first)
    space.rec("b", **second)
    assert re.findall(r"Rec (\w).*\n +listed first: (.*)", space.run("status").stdout) == [
        ("a", why)
    ]


def test_a_row_gives_an_age_as_an_age_and_says_that_a_snooze_is_over(space):
    space.rec("a", created_at=ago(19), confidence="high")
    space.run("rec", "snooze", "a", "--days", 1)
    space.now = ago(-2)
    (item,) = recs_panel(space.report()[RecsSection]).items
    assert text(item.lines(90, False), 90).endswith("back from snooze · confidence high 21d old")
    assert text(item.lines(44, False), 44).endswith("was snoozed 21d old")


@on_screen
async def test_help_explains_what_is_selected_on_the_main_screen_and_over_it(space):
    space.rec("open", confidence="low")
    space.decided("aasss")
    async with monitor(space) as screen:
        await screen.press("?")
        await screen.shows("Rec open", "How sure its author", "Keys for recs")
        await screen.press("?", "2", "enter")
        await screen.shows("week by week")
        await screen.press("?")
        await screen.shows("The action rate: 2 of 5 in the last 60 days")
        await screen.press("escape")
        await screen.shows("week by week")
        await screen.press("escape", "A", "?")
        await screen.shows("Keys for recs")
        assert "What is selected" not in screen.text()


@on_screen
async def test_the_filter_finds_a_rec_by_its_rows_id(space, tmp_path):
    app = App(space, Sqlite(tmp_path / "app.db"), "text ids")
    for row_id, name in (("7f3a91", "one"), ("c04be2", "two")):
        app.add(row_id, file=False, tldr=name, rx_md_path=str(space.rec(name)))
    async with monitor(space) as screen:
        await screen.shows("2 open", "Rec one")
        await screen.press("/", *"c04b", "enter")
        await screen.shows("filtered", "Rec two")
        assert [item.rec.id for item in screen.app.main.dashboard.queue.items] == ["two"]
