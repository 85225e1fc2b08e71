"""How close predictions came."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from fenris.core.times import DAY
from fenris.drift.rules.predictions import (
    GRID_DAYS,
    NEWEST_FOR_HIT_RATE,
    RETIRED_AFTER_DAYS,
    Accuracy,
    CalledDirection,
    Errors,
    HitRate,
    Model,
    ModelKey,
    Predictions,
    PredictionSeries,
)
from fenris.drift.rules.silence import NEWEST_DAYS, stopped_on


def accuracy(predictions: Predictions, now: float) -> Accuracy:
    by_model: dict[ModelKey, list[PredictionSeries]] = defaultdict(list)
    for series in predictions.series:
        by_model[series.key].append(series)
    today = int(now // DAY)
    active = {key: _newest_days(own, now) for key, own in by_model.items()}
    feed_stopped_on = stopped_on(chain.from_iterable(active.values()), today)

    def scored(key: ModelKey) -> Model:
        stop = stopped_on(active[key], today)
        is_old = stop is not None and stop == stopped_on(active[key], today - RETIRED_AFTER_DAYS)
        grid = {days: _errors(by_model[key], now - days * DAY, now) for days in GRID_DAYS}
        all_time = _errors(by_model[key], -math.inf, now)
        return Model(key, grid, all_time, stop, is_old and feed_stopped_on is None)

    hit_rates = (_hit_rate(series, now) for series in predictions.series)
    later = sum(len(series.at) - bisect_right(series.at, now) for series in predictions.series)
    return Accuracy(
        models=tuple(map(scored, sorted(by_model))),
        hit_rates=tuple(sorted(hit_rates, key=lambda hit: (hit.key, hit.interval or ""))),
        unevaluated=predictions.unevaluated + later,
        not_positive=predictions.not_positive,
        stopped_on=feed_stopped_on,
    )


def _errors(model: Sequence[PredictionSeries], after: float, until: float) -> Errors:
    rows, relative, squared = 0, 0.0, 0.0
    for series in model:
        start, end = bisect_right(series.at, after), bisect_right(series.at, until)
        rows += end - start
        relative += sum(series.relative_errors[start:end])
        squared += sum(series.squared_errors[start:end])
    if not rows:
        return Errors(0, None, None)
    return Errors(rows, relative / rows, math.sqrt(squared / rows))


def _hit_rate(series: PredictionSeries, now: float) -> HitRate:
    newest = series.directions[: bisect_right(series.at, now)][-NEWEST_FOR_HIT_RATE:]
    directed = len(newest) - newest.count(CalledDirection.UNKNOWN)
    return HitRate(series.key, series.interval, directed, newest.count(CalledDirection.RIGHT))


def _newest_days(model: Sequence[PredictionSeries], now: float) -> list[int]:
    """The newest days on which the model has a row."""
    days = set()
    for series in model:
        end = bisect_right(series.at, now)
        for _ in range(NEWEST_DAYS):
            if not end:
                break
            day = int(series.at[end - 1] // DAY)
            days.add(day)
            end = bisect_left(series.at, day * DAY)
    return sorted(days)[-NEWEST_DAYS:]
