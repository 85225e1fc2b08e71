from datetime import UTC, datetime

import pytest

from tests.app_tables import App, Sqlite
from tests.servers import PASSWORD
from tests.support import NO_SAMPLING, ago


def kinds(space):
    return [alert["kind"] for alert in space.json()["alerts"]]


def red(space):
    space.decided("sssss", acted_at=space.now or datetime.now(UTC))


def test_an_alert_is_stored_once_and_fires_again_only_after_it_has_ended(space):
    red(space)
    assert kinds(space) == [], "status stores nothing"
    assert "only 0 of 5" in space.refused("status", "--check")
    for _ in range(2):
        space.run("sync")
    assert space.json()["alerts"] == [
        {"id": 1, "kind": "red_band", "text": "home: only 0 of 5 recs were acted on"}
    ]
    space.run("alerts", "ack", 1)
    space.run("sync")
    assert (kinds(space), space.run("alerts").stdout) == ([], "no open alerts\n")
    assert "no open alert 1" in space.refused("alerts", "ack", 1)
    space.decided("a")
    space.run("sync")
    space.run("status", "--check")
    red(space)
    space.run("sync")
    assert [alert["id"] for alert in space.json()["alerts"]] == [2]


def test_a_red_band_needs_five_acted_or_skipped(space):
    space.decided("ssssd")
    assert space.door()["band"] == "red"
    space.run("status", "--check")


@pytest.mark.parametrize(
    ("days", "kind"),
    [
        ({"gigabytes": [1371] * 14}, "short_lifespan"),
        ({"gigabytes": [1369] * 14}, None),
        ({"gigabytes": [5000] * 13}, None),
        ({"gigabytes": [5] * 20, "critical_warning": 4}, "drive_health"),
        ({"gigabytes": [5] * 20, "host": "nas", "end": 4}, "stale_drive"),
        ({"gigabytes": [5] * 20, "end": 4}, None),
    ],
)
def test_a_drive_alerts_on_bad_health_a_short_life_or_silence_from_afar(space, days, kind):
    space.days(**days)
    space.run("sync")
    assert kinds(space) == ([kind] if kind else [])


def test_an_outage_neither_ends_nor_repeats_an_alert(space, tmp_path):
    app = App(space, Sqlite(tmp_path / "app.db"), "text ids")
    for name in "abcde":
        app.decide(app.add(name, file=False)[0], "skipped")
    space.run("sync")
    app.database.stop()
    space.refused("sync")
    app.database.start()
    space.run("sync")
    assert [alert["id"] for alert in space.json()["alerts"]] == [1]


def test_an_alert_is_sent_as_plain_text(space, receiver):
    space.settings(f'{NO_SAMPLING}[alerts]\nnotify = ["{receiver.url}"]\n')
    space.now = None
    space.decided("sssss", door="<b>&", acted_at=datetime.now(UTC))
    assert "sent alert 1 to receiver 1" in space.run("sync").stdout
    assert receiver.messages == ["<b>&: only 0 of 5 recs were acted on"]


def test_nothing_is_sent_as_of_another_time(space, receiver):
    space.settings(f'[alerts]\nnotify = ["{receiver.url}"]\n')
    red(space)
    space.run("sync")
    assert "nothing is sent under --now" in space.refused("alerts", "test")
    assert receiver.messages == []


def test_alerts_test_tries_each_receiver_and_shows_no_token(space, receiver):
    space.now = None
    assert "nothing is configured" in space.refused("alerts", "test")
    space.settings(f'[alerts]\nnotify = ["{receiver.url}", "nonsense://{PASSWORD}"]\n')
    result = space.run("alerts", "test", status=1)
    assert (len(receiver.messages), result.stdout) == (1, "receiver 1 took the test message\n")
    assert "receiver 2: not a URL" in result.stderr
    assert PASSWORD not in result.output


def test_a_look_at_the_past_sends_nothing_later_and_ends_no_live_alert(space, receiver):
    space.settings(f'{NO_SAMPLING}[alerts]\nnotify = ["{receiver.url}"]\n')
    space.decided("sssss", "then", acted_at=ago(1000))
    space.decided("sssss", "now", acted_at=datetime.now(UTC))
    for space.now in (None, ago(999), None):
        space.run("sync")
    assert receiver.messages == ["now: only 0 of 5 recs were acted on"]


def test_a_table_that_is_empty_while_it_is_rewritten_ends_no_alert(space):
    space.decided("aaaaa")
    for content in (
        "id,related_rec_id,realized_pnl\n1,home0,-5\n",
        "",
        "id,related_rec_id,realized_pnl\n1,home0,-6\n",
    ):
        space.write("trades.csv", content)
        space.run("sync")
    assert [alert["id"] for alert in space.json()["alerts"]] == [1]
