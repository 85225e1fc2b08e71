"""What a SATA drive can have written, given its capacity, hours and wear."""

from typing import NamedTuple

from fenris.core.figures import GB, KB
from fenris.core.times import HOUR
from fenris.drives.sata.choice import LINK_SPEED

LARGEST_DRIVE = 16_000 * GB
# A fill is the capacity written once, and a point is 1% of wear.
MOST_FILLS = 100_000  # what the best flash bears
MOST_FILLS_A_POINT = 500
LIKELY_FILLS = 5_000
LIKELY_FILLS_A_POINT = 150
# A count of GiB or 32 MiB, taken for sectors, is far below these.
LEAST_BYTES_AN_HOUR = 100 * KB
LEAST_FILLS_A_POINT = 0.01


class Limits(NamedTuple):
    least: float
    likely: float  # more takes a second witness
    most: float


def limits(capacity: int | None, hours: int | None, used: int | None) -> Limits:
    least_by_hours = (hours or 0) * LEAST_BYTES_AN_HOUR
    least_by_wear = (capacity or 0) * max(0, (used or 0) - 1) * LEAST_FILLS_A_POINT
    size = capacity or LARGEST_DRIVE
    most = size * MOST_FILLS
    if hours:
        most = min(most, (hours + 1) * HOUR * LINK_SPEED)
    likely_fills = LIKELY_FILLS if used is None else (used + 1) * LIKELY_FILLS_A_POINT
    return Limits(max(least_by_hours, least_by_wear), min(size * likely_fills, most), most)


def is_stuck(used: int, total: int | None, capacity: int | None) -> bool:
    """Whether a wear figure is too low for what has been written."""
    return (total or 0) > (capacity or LARGEST_DRIVE) * (used + 1) * MOST_FILLS_A_POINT
