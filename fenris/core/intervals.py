"""How far a share can be trusted, and comparisons that respect decimal thresholds."""

import math

Z_95 = 1.959963984540054
# Far above a float's error, far below any difference that means something.
DECIMAL_PLACES = 12


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a share."""
    centre = successes + Z_95**2 / 2
    spread = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    whole = trials + Z_95**2
    low = (centre - spread) / whole if successes else 0.0
    high = (centre + spread) / whole if successes < trials else 1.0
    return low, high


def decimal(value: float) -> float:
    """A float without its binary error, so that 0.45 - 0.5 compares equal to -0.05."""
    return round(float(value), DECIMAL_PLACES)
