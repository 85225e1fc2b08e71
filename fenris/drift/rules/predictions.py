"""Predictions in series, and what scoring them gives. The scoring is in `accuracy`."""

from array import array
from enum import IntEnum
from typing import Any, NamedTuple

from fenris.core.intervals import decimal, wilson
from fenris.drift.rules.states import Drift

GRID_DAYS = (7, 30, 90, 365)
NEWEST_FOR_HIT_RATE = 30
RECENT_DAYS = 30
RECENT_NEEDED = 10
TOTAL_NEEDED = 30
DRIFTING_FROM = 1.5
RETIRED_AFTER_DAYS = 30  # of being silent
LARGEST_ERROR = 1e100  # an actual near zero makes one as large as a float holds


class ModelKey(NamedTuple):
    ticker: str
    horizon: str
    model: str

    def __str__(self) -> str:
        return " ".join(self)


class CalledDirection(IntEnum):
    """Whether a prediction was on the same side of its baseline as the actual."""

    UNKNOWN = 0  # it has no baseline
    WRONG = 1
    RIGHT = 2


class PredictionSeries(NamedTuple):
    """The rows of one model and interval that have an actual above zero, as columns."""

    key: ModelKey
    interval: str | None
    at: "array[float]"
    relative_errors: "array[float]"
    squared_errors: "array[float]"
    directions: "array[int]"

    @classmethod
    def empty(cls, key: ModelKey, interval: str | None) -> "PredictionSeries":
        return cls(key, interval, array("d"), array("d"), array("d"), array("b"))

    def add(self, at: float, predicted: float, actual: float, baseline: float | None) -> None:
        error = actual - predicted
        self.at.append(at)
        self.relative_errors.append(relative_error(predicted, actual))
        self.squared_errors.append(error * error)
        self.directions.append(_direction(predicted, actual, baseline))

    def extend(self, other: "PredictionSeries") -> None:
        self.at.extend(other.at)
        self.relative_errors.extend(other.relative_errors)
        self.squared_errors.extend(other.squared_errors)
        self.directions.extend(other.directions)

    def in_order_of_time(self) -> "PredictionSeries":
        order = sorted(range(len(self.at)), key=self.at.__getitem__)

        def ordered(column: "array[Any]") -> "array[Any]":
            return array(column.typecode, [column[index] for index in order])

        return self._replace(
            at=ordered(self.at),
            relative_errors=ordered(self.relative_errors),
            squared_errors=ordered(self.squared_errors),
            directions=ordered(self.directions),
        )


class Predictions(NamedTuple):
    series: tuple[PredictionSeries, ...]  # each in order of time
    unevaluated: int
    not_positive: int


class HitRate(NamedTuple):
    key: ModelKey
    interval: str | None
    directed: int
    correct: int

    @property
    def rate(self) -> float | None:
        return self.correct / self.directed if self.directed else None

    @property
    def bounds(self) -> tuple[float, float] | None:
        return wilson(self.correct, self.directed) if self.directed else None


class Errors(NamedTuple):
    rows: int
    mape: float | None
    rmse: float | None


class Model(NamedTuple):
    key: ModelKey
    grid: dict[int, Errors]  # by the number of days looked back
    all_time: Errors
    stopped_on: int | None = None  # the day of its last row, once it is silent
    is_retired: bool = False  # silent for long, while other models go on

    @property
    def recent(self) -> Errors:
        return self.grid[RECENT_DAYS]

    @property
    def ratio(self) -> float | None:
        enough = self.recent.rows >= RECENT_NEEDED and self.all_time.rows >= TOTAL_NEEDED
        if not enough or self.recent.mape is None or not self.all_time.mape:
            return None
        return self.recent.mape / self.all_time.mape

    @property
    def state(self) -> Drift:
        if self.ratio is None:
            return Drift.INSUFFICIENT_DATA
        return Drift.DRIFTING if decimal(self.ratio) >= DRIFTING_FROM else Drift.STABLE


class Accuracy(NamedTuple):
    models: tuple[Model, ...]
    hit_rates: tuple[HitRate, ...]
    unevaluated: int
    not_positive: int
    stopped_on: int | None = None  # the day of the last row of all, once the whole feed is silent

    @property
    def stops(self) -> dict[int, list[ModelKey]]:
        """The models that have fallen silent while others go on, by the day of their last row."""
        found: dict[int, list[ModelKey]] = {}
        for model in self.models if self.stopped_on is None else ():
            if model.stopped_on is not None and not model.is_retired:
                found.setdefault(model.stopped_on, []).append(model.key)
        return found

    @property
    def drifting_share(self) -> float | None:
        """Of the keys that can be tested."""
        tested = [m.state for m in self.models if m.state is not Drift.INSUFFICIENT_DATA]
        return tested.count(Drift.DRIFTING) / len(tested) if tested else None


def relative_error(predicted: float, actual: float) -> float:
    return min(abs(actual - predicted) / actual, LARGEST_ERROR)


def _direction(predicted: float, actual: float, baseline: float | None) -> CalledDirection:
    if baseline is None:
        return CalledDirection.UNKNOWN
    both_above = predicted > baseline and actual > baseline
    both_below = predicted < baseline and actual < baseline
    is_right = both_above or both_below or predicted == actual == baseline
    return CalledDirection.RIGHT if is_right else CalledDirection.WRONG
