import math

import pytest

from fenris.core.times import DAY
from fenris.drives.rules.backtest import BacktestQuestion, Trial, WrittenSoFar, trials
from fenris.drives.rules.history import Aggregate, History
from fenris.drives.rules.projection import project
from fenris.drives.rules.ranges import EXACT, Bands, RangeBand

BAND = RangeBand(0.5, 4)
WEAR = BacktestQuestion.BYTES_TO_WEAR, BacktestQuestion.TIME_TO_WEAR


def day(at, counter, used=None, hours=None, **history):
    known = History(counter=counter, percent_used=used, **history)
    return WrittenSoFar(at, counter, at, hours), project(known, at).evidence


def replay(first, *later):
    """Only the first day has a rate, of 10 bytes a day."""
    moment, evidence = first
    known = evidence.history._replace(aggregates=(Aggregate(-1, 10, DAY, DAY),))
    days = [(moment, project(known, moment.at).evidence), *later]
    return list(trials(days, lambda _: BAND, Bands({}, drift=EXACT, wear=EXACT)))


def wear(*days):
    return [trial for trial in replay(*days) if trial.question in WEAR]


def test_a_rate_is_tried_against_the_first_reading_that_is_far_enough_ahead():
    week = day(8 * DAY - 1, 1001), day(8 * DAY, 1070)
    month = day(29 * DAY - 1, 1071), day(29 * DAY, 1560)
    assert replay(day(DAY, 1000, hours=48), *week, *month) == [
        Trial(BacktestQuestion.RATE_7, 10, shortcut=500, actual=10, band=BAND),
        Trial(BacktestQuestion.RATE_28, 10, shortcut=500, actual=20, band=BAND),
    ]


def test_a_drive_that_then_wrote_nothing_is_tried_too():
    assert [trial.actual for trial in replay(day(0, 1000), day(30 * DAY, 1000))] == [0, 0]


def test_wear_is_tried_against_the_first_reading_that_is_two_points_more_worn():
    later = day(2 * DAY, 1100, 6), day(4 * DAY, 1300, 7), day(41 * DAY, 1400, 9)
    assert wear(day(DAY, 1000, 5, 240), *later) == [
        Trial(BacktestQuestion.BYTES_TO_WEAR, 400, shortcut=400, actual=300),
        Trial(
            BacktestQuestion.TIME_TO_WEAR, 40, shortcut=4, actual=3, band=RangeBand(0.25, math.inf)
        ),
    ]


@pytest.mark.parametrize("used", [5, 6, 7, 20])
def test_wear_is_tried_once_the_forecast_time_has_passed_however_it_turned_out(used):
    assert not wear(day(0, 1000, 5), day(40 * DAY - 1, 1400, used))
    assert wear(day(0, 1000, 5), day(40 * DAY, 1400, used))


@pytest.mark.parametrize(("used", "actuals"), [(6, [800, 100]), (5, [math.inf, math.inf])])
def test_wear_that_has_not_got_there_is_taken_at_its_pace_so_far(used, actuals):
    assert [trial.actual for trial in wear(day(0, 1000, 5), day(50 * DAY, 1400, used))] == actuals


def test_a_percentage_that_is_taken_back_is_not_an_outcome():
    later = day(DAY, 1010, 200), day(2 * DAY, 1020, 5), day(50 * DAY, 1500, 7)
    assert [trial.actual for trial in wear(day(0, 1000, 5), *later)] == [500, 50]


def test_wear_is_not_compared_across_a_counter_decrease():
    assert not wear(day(0, 1000, 5), day(50 * DAY, 1400, 7, restarted_on=20))


@pytest.mark.parametrize(("used", "tried"), [(1, False), (2, True), (99, True), (100, False)])
def test_wear_is_tried_from_two_percent_until_nothing_remains(used, tried):
    assert bool(wear(day(0, 1000, used), day(999 * DAY, 2000, used + 2))) is tried
