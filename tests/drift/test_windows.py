"""The edges of the windows of predictions and chunks."""

import math
from array import array

import pytest

from fenris.core.times import DAY
from fenris.drift.rules.accuracy import ModelKey, Predictions, PredictionSeries, measure_accuracy
from fenris.drift.rules.embedding import Chunks, CorpusShift, measure_shift


def scored(times):
    """At the time 0."""
    series = PredictionSeries.empty(ModelKey("X", "5", "m"), None)
    for at in times:
        series.add(at, 1.0, 1.0, 1.0)
    return measure_accuracy(Predictions((series.in_order_of_time(),), 2, 0), 0)


@pytest.mark.parametrize("days", [7, 30, 90, 365])
def test_the_grid_includes_now_and_not_the_moment_its_days_before(days):
    found = scored([1, 0, 1 - days * DAY, -days * DAY])
    [model] = found.models
    assert (model.grid[days].rows, model.all_time.rows, found.unevaluated) == (2, 3, 3)


def test_a_window_with_no_rows_has_no_figures():
    [model] = scored([-99 * DAY]).models
    assert model.grid[7] == (0, None, None)


def test_chunks_are_recent_for_seven_days_and_earlier_for_the_28_before():
    times = array("d", [1, 0, 1 - 7 * DAY, -7 * DAY, -8 * DAY, 1 - 35 * DAY, -35 * DAY])
    assert measure_shift(Chunks(times, array("d", [1] * 7)), 0) == CorpusShift(2, 3, None)


@pytest.mark.parametrize(("later", "distance"), [((2, 0), 0), ((2, 2), 1 - math.sqrt(0.5))])
def test_the_distance_goes_by_direction_and_not_by_length(later, distance):
    chunks = Chunks(array("d", [0] * 10 + [-8 * DAY] * 10), array("d", later * 10 + (3, 0) * 10))
    assert measure_shift(chunks, 0).distance == pytest.approx(distance)


@pytest.mark.parametrize(
    ("counts", "thin"), [((29, 30), True), ((30, 29), True), ((30, 30), False)]
)
def test_under_thirty_chunks_on_a_side_are_few(counts, thin):
    assert CorpusShift(*counts, 0.2).is_thin is thin
