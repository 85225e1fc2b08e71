"""The edges of the periods and of the tests for noise."""

from fractions import Fraction

import pytest

from fenris.drift.rules.preference import preference
from fenris.drift.rules.states import Drift
from tests.support import NOW, ago


def observed(*weeks):
    """Oldest first, ending with the present week."""
    return [(ago(7 * back), value) for back, week in enumerate(reversed(weeks)) for value in week]


def rate_trend(*weeks):
    return preference(observed(*weeks), [], NOW).action_rate


@pytest.mark.parametrize(("odd_one", "state"), [(1, Drift.DECLINING), (0, Drift.IMPROVING)])
def test_a_slope_is_within_noise_if_the_trend_test_points_the_other_way(odd_one, state):
    # The slope weighs each week alike, and the test weighs each rec alike.
    trend = rate_trend([odd_one], [1 - odd_one] * 100, [0, 1] * 50)
    assert (trend.state, trend.within_noise) == (state, True)
    assert not trend.is_alarming(was_alarming=False)


@pytest.mark.parametrize(("skips", "beyond"), [(2, False), (3, True)])
def test_the_rates_trend_is_beyond_noise_from_a_deviate_of_2_326(skips, beyond):
    # With two periods that share no outcome, the deviate is the root of the number of recs.
    assert rate_trend([1] * 3, [0] * skips).beyond_noise is beyond
    assert rate_trend([0] * 3, [1] * skips).beyond_noise is beyond


@pytest.mark.parametrize(
    ("wobble", "critical"),
    [
        ((1, -2, 1), 31.821),
        ((1, -1, -1, 1), 6.965),
        ((1, -1, 0, -1, 1), 4.541),
        ((1, -1, 0, 0, -1, 1), 3.747),
        ((1, -1, 0, 0, 0, -1, 1), 3.365),
        ((1, -1, 0, 0, 0, 0, -1, 1), 3.143),
    ],
)
@pytest.mark.parametrize(("share", "beyond"), [(0.99, False), (1.01, True)])
def test_the_fits_trend_is_beyond_noise_from_students_t(wobble, critical, share, beyond):
    # Each wobble has no mean and no slope of its own, so it is exactly the residuals.
    n = len(wobble)
    error = (sum(w * w for w in wobble) / (n - 2) / (n * (n * n - 1) / 12)) ** 0.5
    slope = Fraction(share * critical * error)
    fits = observed(*([slope * week + w] for week, w in enumerate(wobble)))
    assert preference([], fits, NOW).fit.beyond_noise is beyond


@pytest.mark.parametrize(("fits", "beyond"), [([[5], [1]], False), ([[5], [3], [1]], True)])
def test_a_straight_line_of_fits_needs_three_points_to_be_beyond_noise(fits, beyond):
    assert preference([], observed(*fits), NOW).fit.beyond_noise is beyond


def test_the_eight_periods_include_now_and_not_the_moment_eight_weeks_before():
    times = ago(seconds=-1), NOW, ago(7, seconds=-1), ago(7), ago(56, seconds=-1), ago(56)
    trend = preference([(at, 1) for at in times], [], NOW).action_rate
    assert trend.counts == (1, 0, 0, 0, 0, 0, 1, 2)


def test_an_alarm_goes_on_through_any_decline_and_ends_with_it():
    slight, level = rate_trend([1], [0]), rate_trend([1], [1])
    assert (slight.is_alarming(False), slight.is_alarming(True)) == (False, True)
    assert (level.is_alarming(True), level.within_noise) == (False, False)
