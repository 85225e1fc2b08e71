import json
from datetime import UTC, date, datetime, timedelta

import pytest

from fenris.drift.rules.states import stopped_on
from tests.support import NO_SAMPLING

LAST = date(2026, 11, 10)
HEADER = "ticker,horizon,model,predicted,actual,evaluated_at\n"


@pytest.fixture(autouse=True)
def the_day_after(space):
    space.settings(NO_SAMPLING)
    space.now = datetime(2026, 11, 11, tzinfo=UTC)


def rows(errors, model="m", last=LAST):
    """One a day, ending on `last`."""
    dated = ((last - timedelta(days=back), error) for back, error in enumerate(reversed(errors)))
    return "".join(f"ACME,1,{model},{100 + error},100,{day}\n" for day, error in dated)


DRIFTED = rows([1] * 80 + [6] * 20)


def after(space, days):
    space.now += timedelta(days=days)
    space.run("sync")
    return {alert["id"]: alert["kind"] for alert in space.json()["alerts"]}


def texts(space):
    return [found["text"] for found in space.json()["conditions"]]


@pytest.mark.parametrize(
    ("days", "today", "stop"),
    [
        ([0, 1, 2], 12, None),
        ([0, 1, 2], 13, 2),
        ([0, 7, 14], 35, None),
        ([0, 7, 14], 36, 14),
        ([0, 1, 1, 1], 99, None),
        ([0, 1, 2, 100], 50, 2),
        ([0, 90, 91, 92], 103, 92),
    ],
)
def test_silence_is_over_ten_days_and_three_usual_gaps(days, today, stop):
    assert stopped_on(days, today) == stop


def test_predictions_that_stop_say_when_and_end_no_drift_alert(space):
    space.write("predictions.csv", HEADER + DRIFTED)
    assert after(space, 0) == {1: "model_drift"}
    assert after(space, 24) == after(space, 200) == {1: "model_drift", 2: "silent_feed"}
    assert texts(space)[0].startswith("predictions stopped on 10 November 2026")
    assert "as of 11 November 2026" in texts(space)[1]
    assert space.json()["model_drift"][0]["stopped_on"] == "2026-11-10"
    assert "stopped 2026-11-10" in space.run("analyze").stdout

    space.write("predictions.csv", HEADER + DRIFTED + rows([1] * 3, last=space.now.date()))
    assert after(space, 0) == {1: "model_drift"}
    space.write("predictions.csv", HEADER + DRIFTED + rows([1] * 10, last=space.now.date()))
    assert after(space, 0) == {}


def test_a_look_at_the_past_carries_no_later_alert(space):
    space.write("predictions.csv", HEADER + DRIFTED)
    after(space, 0)
    space.now -= timedelta(days=95)
    assert texts(space) == []


def test_a_model_that_stops_among_others_is_named_and_then_taken_as_retired(space):
    going = rows([1] * 200, "new", LAST + timedelta(days=100))
    space.write("predictions.csv", HEADER + DRIFTED + rows([1] * 40, "n") + going)
    after(space, 0)
    assert after(space, 39) == {1: "model_drift", 2: "silent_feed"}
    assert "of ACME 1 m and 1 more model stopped on 10 November" in texts(space)[0]
    assert after(space, 1) == {1: "model_drift"}
    space.run("alerts", "ack", 1)
    space.run("status", "--check")


@pytest.mark.parametrize("content", ["", HEADER, "wrong,header\n1,2\n", b"PK\x03\x04"])
def test_predictions_that_are_emptied_or_unreadable_end_no_alert(space, content):
    for each in (HEADER + DRIFTED, content, HEADER + DRIFTED):
        space.write("predictions.csv", each)
        space.run("sync")
    assert after(space, 0) == {1: "model_drift"}


def test_trades_that_are_unreadable_end_no_alert(space):
    space.decided("aaaaa", acted_at=space.now)
    losing = "id,related_rec_id,realized_pnl\n1,home0,-5\n"
    for content in (losing, "wrong,header\n1,2\n", losing):
        space.write("trades.csv", content)
        space.run("sync")
    assert after(space, 0) == {1: "divergence"}


def test_a_corpus_that_stops_says_when_and_ends_no_shift_alert(space):
    chunks = (
        {"id": n, "at": str(LAST - timedelta(days=back)), "vector": [1, 0] if back < 6 else [0, 1]}
        for n, back in enumerate([*range(30)] * 2)
    )
    space.write("embeddings/home.jsonl", "".join(f"{json.dumps(each)}\n" for each in chunks))
    assert after(space, 0) == after(space, 8) == {1: "embedding_shift"}
    assert after(space, 2) == after(space, 200) == {1: "embedding_shift", 2: "silent_feed"}
    assert "home: its corpus has had no new text since 10 November 2026" in texts(space)
    assert space.door()["embedding_shift"]["stopped_on"] == "2026-11-10"


def test_deciding_nothing_at_all_does_not_end_a_falling_action_rate(space):
    space.decided("a" * 10, acted_at=space.now - timedelta(days=8))
    space.decided("s" * 10, acted_at=space.now)
    assert "preference_drift" in after(space, 0).values()
    assert list(after(space, 100).values()) == ["preference_drift"]
