"""Whether a drive stays too hot. One hot reading is any large copy."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from fenris.core.times import DAY, HOUR

SSD_LIMIT, HARD_DISK_LIMIT = 70, 55  # °C, for a drive that states none
NO_SENSOR = 99  # some drives give this and nothing else
LASTING_SECONDS = HOUR
LASTING_READINGS = 3
# Heat is judged on this much time, so a drive that is hot each afternoon raises one alert.
RECENT_SECONDS = DAY


class Temperature(NamedTuple):
    at: int
    celsius: int


def heat_limit(own: int | None, *, spins: bool) -> int:
    return own or (HARD_DISK_LIMIT if spins else SSD_LIMIT)


def hot_seconds(recent: Sequence[Temperature], limit: int) -> int:
    """The longest lasting run of readings at the limit or over it; 0 if there is none."""
    if all(each.celsius == NO_SENSOR for each in recent):
        return 0
    runs = [list(run) for is_hot, run in groupby(recent, lambda t: t.celsius >= limit) if is_hot]
    spans = [run[-1].at - run[0].at for run in runs if len(run) >= LASTING_READINGS]
    return max((span for span in spans if span >= LASTING_SECONDS), default=0)
