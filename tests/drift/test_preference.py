import pytest

from benchmarks.studies import preference_alerts
from tests.support import ago


def weeks(space, *marks):
    """Oldest first, ending with the present week."""
    for back, week in enumerate(reversed(marks)):
        space.decided(week, acted_at=ago(7 * back + 1))


def share(acted, of=20):
    return "a" * acted + "s" * (of - acted)


@pytest.mark.parametrize(
    ("marks", "slope", "state"),
    [
        ((share(10), share(9), share(8)), -0.05, "declining"),
        ((share(8), share(9), share(10)), 0.05, "improving"),
        ((share(10), share(9), share(9, 22)), -1 / 22, "stable"),
        (("a", "d", "", "", "s"), -0.25, "declining"),
        (("a", *[""] * 7, "s"), None, "insufficient_data"),
    ],
)
def test_the_slope_is_per_week_and_empty_periods_keep_their_places(space, marks, slope, state):
    weeks(space, *marks)
    trend = space.door()["preference_drift"]["action_rate"]
    assert (trend["slope"], trend["state"]) == (slope, state)


def test_a_decline_within_noise_is_shown_and_raises_no_alert(space):
    weeks(space, "aa", "as", "ss")
    assert "may be chance" in space.run("status", "--check").stdout
    weeks(space, "aaaa", "aass", "ssss")
    assert "action rate is falling" in space.refused("status", "--check")


@pytest.mark.parametrize(("fits", "noise"), [((5, 4, 4, 3, 2, 2, 1), False), ((5, 1, 4, 2), True)])
def test_the_fits_trend_is_tested_by_its_t(space, fits, noise):
    for back, fit in enumerate(reversed(fits)):
        space.decided("a", acted_at=ago(7 * back + 1), subjective_fit_1_5=fit)
    trend = space.door()["preference_drift"]["fit"]
    assert (trend["state"], trend["within_noise"]) == ("declining", noise)


@pytest.mark.parametrize("recs_a_week", [3, 10])
def test_a_constant_rate_gives_at_most_two_false_alerts_a_year(recs_a_week):
    alerts = preference_alerts(recs_a_week, lambda day: 0.5, days=8 * 365, seed=1)
    assert len(alerts) <= 2 * 8


def test_a_fall_from_seventy_to_fifteen_percent_is_caught():
    for seed in range(10):
        alerts = preference_alerts(7, lambda day: 0.7 if day < 60 else 0.15, days=116, seed=seed)
        assert any(day >= 60 for day in alerts)
