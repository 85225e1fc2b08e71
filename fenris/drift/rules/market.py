"""What an asset's prices showed on a date: its return, its volatility and its regime."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import StrEnum, auto
from statistics import fmean, median
from typing import NamedTuple

from fenris.core.figures import decimal

ATR_BARS = 14
DEFAULT_ATR_PERCENT = 2
WIDEST_BAND_PERCENT = 8
SHORT_BARS, MONTH_BARS, LONG_BARS, MEDIAN_BARS = 20, 30, 120, 504
CRASH_RETURN = -0.30
VOLATILE_CRASH_RETURN, VOLATILE_ATR_PERCENT = -0.20, 5
RECOVERY_RISE = 0.10
TREND_GAP = 0.03
# A close further than this from its date means a hole in the prices, not a holiday.
LONGEST_GAP_DAYS = 10


class Regime(StrEnum):
    UNKNOWN = auto()
    CRASH = auto()
    RECOVERY = auto()
    UPTREND = auto()
    DOWNTREND = auto()
    RANGE_BOUND = auto()


class Unscored(StrEnum):
    """The reason why one window of a verdict is left out of every figure."""

    OTHER_VERDICT = auto()
    NO_PRICES = auto()
    PRICE_GAP = auto()
    NOT_YET = auto()
    CRASH = auto()
    CONTAMINATED = auto()
    BEFORE_CUTOFF = auto()
    BEFORE_LOOKBACK = auto()


class Bar(NamedTuple):
    """One day's prices."""

    day: int
    close: float
    high: float | None = None
    low: float | None = None


class Market:
    """One asset's daily bars, given in order of date. Bands and regimes never look ahead."""

    def __init__(self, bars: Sequence[Bar]) -> None:
        self._days = [bar.day for bar in bars]
        self._closes = [bar.close for bar in bars]
        self._atr_percents = _atr_percents(bars)

    def return_over(self, day: int, window: int) -> float | Unscored:
        """Return the change in price over `window` days from the day, or why it is unknown."""
        start, end = self._index(day), bisect_left(self._days, day + window)
        if start < 0:
            return Unscored.NO_PRICES
        if end == len(self._days):
            return Unscored.NOT_YET
        if max(day - self._days[start], self._days[end] - day - window) > LONGEST_GAP_DAYS:
            return Unscored.PRICE_GAP
        return _change(self._closes[start], self._closes[end])

    def covers(self, day: int) -> bool:
        """Return whether there is a close on the day or shortly before it."""
        index = self._index(day)
        return index >= 0 and day - self._days[index] <= LONGEST_GAP_DAYS

    def flat_band(self, day: int, window: int) -> float:
        """Return the largest change over the window that still counts as no move."""
        index = self._index(day)
        atr_percent = self._atr_percents[index] if index >= 0 else DEFAULT_ATR_PERCENT
        return decimal(min(atr_percent * math.sqrt(window), WIDEST_BAND_PERCENT) / 100)

    def regime(self, day: int) -> Regime:
        index = self._index(day)
        closes = self._closes[max(0, index + 1 - MEDIAN_BARS) : index + 1]
        if len(closes) < LONG_BARS:
            return Regime.UNKNOWN
        month = _change(closes[-1 - MONTH_BARS], closes[-1])
        volatile = decimal(self._atr_percents[index]) >= VOLATILE_ATR_PERCENT
        if month <= (VOLATILE_CRASH_RETURN if volatile else CRASH_RETURN):
            return Regime.CRASH
        risen = _change(min(closes[-MONTH_BARS:]), closes[-1]) >= RECOVERY_RISE
        if risen and closes[-1] < median(closes):
            return Regime.RECOVERY
        gap = _change(fmean(closes[-LONG_BARS:]), fmean(closes[-SHORT_BARS:]))
        if abs(gap) < TREND_GAP:
            return Regime.RANGE_BOUND
        return Regime.UPTREND if gap > 0 else Regime.DOWNTREND

    def _index(self, day: int) -> int:
        """Return the index of the last close on or before the day, or -1 if there is none."""
        return bisect_right(self._days, day) - 1


def _atr_percents(bars: Sequence[Bar]) -> list[float]:
    """Return Wilder's average true range at each bar, as a percentage of its close."""
    percents: list[float] = []
    average = 0.0
    for index, bar in enumerate(bars):
        if index:
            extremes = bars[index - 1].close, bar.high or bar.close, bar.low or bar.close
            average += (max(extremes) - min(extremes) - average) / min(index, ATR_BARS)
        percents.append(100 * average / bar.close if index >= ATR_BARS else DEFAULT_ATR_PERCENT)
    return percents


def _change(before: float, after: float) -> float:
    return decimal(after / before - 1)
