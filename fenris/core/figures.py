"""Formatting numbers for people to read, and small numeric rules. Sizes use decimal units."""

import math
from collections.abc import Mapping
from fractions import Fraction

from fenris.core.times import DAY, HOUR, YEAR_DAYS

KB, MB, GB, TB, PB = (1000**power for power in range(1, 6))
KIB, MIB, GIB, TIB = (1024**power for power in range(1, 5))
LONGEST_YEARS = 100
ROUND_TOPS = (1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10)
SIZE_DIGITS, LIFESPAN_DIGITS = 3, 2

Number = float | Fraction

Z_95 = 1.959963984540054
# Rounding to this many places removes a float's error, and no difference that matters.
DECIMAL_PLACES = 12


def significant(number: Number, digits: int) -> str:
    """Round to some significant figures, and write no exponent and no trailing zeros."""
    rounded = float(f"{float(number):.{digits}g}")
    if rounded == 0:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    text = f"{rounded:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def size(count: Number) -> str:
    rounded = abs(float(f"{float(count):.{SIZE_DIGITS}g}"))
    for unit, name in ((PB, "PB"), (TB, "TB"), (GB, "GB"), (MB, "MB"), (KB, "kB")):
        if rounded >= unit:
            return f"{significant(count / unit, SIZE_DIGITS)} {name}"
    return f"{round(count)} B"


def daily(rate: Number) -> str:
    return f"{size(rate)}/day"


def per_second(rate: Number) -> str:
    return f"{size(rate)}/s"


def duration(seconds: float) -> str:
    """Write a duration in years, or else in the largest unit of which it holds at least two."""
    if seconds >= YEAR_DAYS * DAY:
        years = significant(seconds / (YEAR_DAYS * DAY), 2)
        return "1 year" if years == "1" else f"{years} years"
    for unit, name in ((DAY, "day"), (HOUR, "hour"), (60, "minute")):
        if seconds >= 2 * unit:
            return count(int(seconds // unit), name)
    return f"{round(seconds)} s"


def rounded_up(highest: float) -> float:
    """Return a round number at or above `highest`, for the top of a chart's scale."""
    scale = 10.0 ** math.floor(math.log10(highest or 1))
    return next((step * scale for step in ROUND_TOPS if step * scale >= highest), highest)


def lifespan(days: Number, *, short: bool = False) -> str:
    """Write a lifespan with two significant figures, since no projection is more precise."""
    years = days / YEAR_DAYS
    if days == 0:
        return "0 d" if short else "past its endurance"
    if years > LONGEST_YEARS:
        return f">{LONGEST_YEARS} y" if short else f"over {LONGEST_YEARS} years"
    if days < 1:
        return "<1 d" if short else "under a day"
    amount, unit = (years, "year") if years >= 1 else (days, "day")
    figure = significant(amount, LIFESPAN_DIGITS)
    if short:
        return f"{figure} {unit[0]}"
    return f"about 1 {unit}" if figure == "1" else f"about {figure} {unit}s"


def percent(share: Number) -> str:
    return f"{float(share):.0%}"


def percent_range(low: float, high: float) -> str:
    return f"{100 * low:.0f}–{percent(high)}"


def points(difference: Number) -> str:
    """Write the difference between two shares in percentage points."""
    return f"{round(100 * difference):+} points"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def money(amount: Number, currency: str | None = None) -> str:
    signed = f"{float(amount):+,.2f}".removesuffix(".00")
    return f"{signed} {currency}" if currency else signed


def monies(amounts: Mapping[str | None, float]) -> str:
    """Write sums in several currencies side by side."""
    unnamed = "(no currency)" if len(amounts) > 1 else None
    return " and ".join(money(amount, currency or unnamed) for currency, amount in amounts.items())


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a share."""
    centre = successes + Z_95**2 / 2
    spread = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    whole = trials + Z_95**2
    low = (centre - spread) / whole if successes else 0.0
    high = (centre + spread) / whole if successes < trials else 1.0
    return low, high


def decimal(value: float) -> float:
    """Round away a float's binary error, so that 0.45 - 0.5 compares equal to -0.05."""
    return round(float(value), DECIMAL_PLACES)
