"""Whether a user is following a door's advice less, or liking it less, than they did."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from fenris.drift.rules.states import Drift

PERIODS = 8
PERIOD = timedelta(days=7)
POINTS_NEEDED = 2
CLEAR_SLOPE = Fraction(5, 100)
# The critical values of a one-sided test at 1%. Student's t is by degrees of freedom.
CRITICAL_Z = 2.326
CRITICAL_T = {1: 31.821, 2: 6.965, 3: 4.541, 4: 3.747, 5: 3.365, 6: 3.143}

Observation = tuple[datetime, int]
Points = dict[int, Fraction]


class Trend(NamedTuple):
    """The weekly means of a measure, and the slope of a line through them."""

    means: tuple[Fraction | None, ...]  # of each period, oldest first
    counts: tuple[int, ...]
    slope: Fraction | None  # per week
    beyond_noise: bool

    @property
    def state(self) -> Drift:
        if self.slope is None:
            return Drift.INSUFFICIENT_DATA
        if abs(self.slope) < CLEAR_SLOPE:
            return Drift.STABLE
        return Drift.IMPROVING if self.slope > 0 else Drift.DECLINING

    @property
    def within_noise(self) -> bool:
        return self.state in (Drift.IMPROVING, Drift.DECLINING) and not self.beyond_noise

    def is_alarming(self, was_alarming: bool) -> bool:
        """Return whether the trend warrants an alert.

        It takes a decline beyond noise to start one, and any decline to keep it going. Otherwise a
        test that hovers at its limit would raise one alert after another.
        """
        return self.state is Drift.DECLINING and (self.beyond_noise or was_alarming)


class Preference(NamedTuple):
    action_rate: Trend
    fit: Trend


def preference(
    actions: Iterable[Observation], fits: Iterable[Observation], now: datetime
) -> Preference:
    """Return the trends of the action rate and the fit. An action is 1 if acted, 0 if skipped."""
    acted, fitted = _by_period(actions, now), _by_period(fits, now)
    return Preference(
        _trend(acted, _cochran_armitage(acted) / CRITICAL_Z),
        _trend(fitted, _t_over_critical(_points(fitted))),
    )


def _by_period(observations: Iterable[Observation], now: datetime) -> list[list[int]]:
    periods: list[list[int]] = [[] for _ in range(PERIODS)]
    for at, value in observations:
        if 0 <= (back := (now - at) // PERIOD) < PERIODS:
            periods[PERIODS - 1 - back].append(value)
    return periods


def _points(periods: Sequence[Sequence[int]]) -> Points:
    return {x: Fraction(sum(values), len(values)) for x, values in enumerate(periods) if values}


def _trend(periods: Sequence[Sequence[int]], test: float) -> Trend:
    """Return the trend of the periods' means.

    `test` is the test statistic over its critical value. The trend is beyond noise only if the test
    is significant and points the same way as the slope.
    """
    points = _points(periods)
    slope = _slope(points) if len(points) >= POINTS_NEEDED else None
    agrees = slope is not None and abs(test) >= 1 and (test > 0) == (slope > 0)
    means = tuple(points.get(period) for period in range(PERIODS))
    return Trend(means, counts=tuple(map(len, periods)), slope=slope, beyond_noise=agrees)


def _centred(points: Points) -> list[tuple[Fraction, Fraction]]:
    mean_x = Fraction(sum(points), len(points))
    mean_y = Fraction(sum(points.values()), len(points))
    return [(x - mean_x, y - mean_y) for x, y in points.items()]


def _slope(points: Points) -> Fraction:
    """Return the least-squares slope. Offsets from the mean x are made whole numbers, for speed."""
    offsets = {x: len(points) * x - sum(points) for x in points}
    rise = sum(offsets[x] * y for x, y in points.items())
    return Fraction(len(points) * rise, sum(offset * offset for offset in offsets.values()))


def _t_over_critical(points: Points) -> float:
    """Return the slope's t statistic over its critical value."""
    freedom = len(points) - POINTS_NEEDED
    if freedom < 1:
        return 0
    centred, slope = _centred(points), _slope(points)
    residual = sum((y - slope * x) ** 2 for x, y in centred)
    error = math.sqrt(residual / freedom / sum(x * x for x, _ in centred))
    return slope / error / CRITICAL_T[freedom] if error else math.copysign(math.inf, slope)


def _cochran_armitage(periods: Sequence[Sequence[int]]) -> float:
    """Return the z statistic of the Cochran-Armitage test for a trend in proportions."""
    trials = [(x, value) for x, values in enumerate(periods) for value in values]
    if not trials:
        return 0
    mean_x = sum(x for x, _ in trials) / len(trials)
    share = sum(value for _, value in trials) / len(trials)
    variance = share * (1 - share) * sum((x - mean_x) ** 2 for x, _ in trials)
    return sum((x - mean_x) * value for x, value in trials) / math.sqrt(variance) if variance else 0
