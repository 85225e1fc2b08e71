"""Continuing a statistic that starts again at 2^32, where no attribute says how often it has."""

from typing import NamedTuple

from fenris.core.times import DAY
from fenris.drives.rules.history import is_decrease
from fenris.drives.rules.readings import Reading
from fenris.drives.sata.choice import LINK_SPEED, SECTORS_WRITTEN, WRAP, CounterChoice

LONG_GAP = 7 * DAY  # in less, a fall by under half a lap is likelier a glitch or a reset


class Odometer(NamedTuple):
    """The statistic at its last reading."""

    at: int = 0
    shown: int = 0  # bytes
    hours: int = 0
    laps: int = 0

    def after(self, reading: Reading, lap: int) -> "Odometer":
        if reading.counter is None:
            return self
        new = Odometer(reading.at, reading.counter, reading.power_on_hours or 0, self.laps)
        return new._replace(laps=self.laps + 1) if self._wraps_to(new, lap) else new

    def _wraps_to(self, new: "Odometer", lap: int) -> bool:
        growth, elapsed = new.shown + lap - self.shown, new.at - self.at
        return (
            self.shown < lap
            and is_decrease(self.shown, new.shown)
            and not 0 < new.hours < self.hours
            and growth <= elapsed * LINK_SPEED
            and (growth < lap // 2 or elapsed > LONG_GAP)
        )


def lap_of(choice: CounterChoice) -> int:
    """The bytes at which the choice's counter may start again unwitnessed, or else 0."""
    is_lone = [counter.name for counter in choice.counters] == [SECTORS_WRITTEN]
    return WRAP * choice.counters[0].unit if is_lone else 0
