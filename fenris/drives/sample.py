"""A reading together with the drive that it is of."""

from collections.abc import Callable
from typing import NamedTuple

from fenris.core.problems import BadInput
from fenris.drives.origin import Source
from fenris.drives.rules.health_figures import UNREPORTED
from fenris.drives.rules.history import Reading
from fenris.drives.rules.identity import identity_key
from fenris.drives.rules.power import Uptime
from fenris.drives.sata.choice import Ata

# Takes what the user should know of a file that was read all the same.
Note = Callable[[str], None]


class Sample(NamedTuple):
    model: str | None
    serial: str | None
    reading: Reading
    source: Source
    path: str | None = None
    host: str | None = None
    capacity: int | None = None
    advice: str | None = None  # why there is no better source or no total, and the remedy
    ata: Ata | None = None  # the raw values, for a drive whose choice among them is pinned
    firmware: str | None = None
    temperature_limit: int | None = None  # °C, where the drive states one
    spins: bool = False
    power_cycles: int | None = None
    uptime: Uptime | None = None  # of this machine, for a drive that is built into it

    @property
    def key(self) -> str:
        return identity_key(self.model, self.serial)

    @property
    def says_something(self) -> bool:
        """Of writes, wear or health. No one of them depends on another."""
        reading = self.reading
        figures = reading.counter, reading.percent_used, reading.temperature
        return reading.health != UNREPORTED or any(figure is not None for figure in figures)

    def of_hard_disk(self) -> "Sample":
        """Only its health is kept: it has no write endurance."""
        reading = self.reading._replace(counter=None, percent_used=None)
        return self._replace(reading=reading, spins=True, ata=None, advice=None)

    def dated(self, at: int) -> "Sample":
        return self._replace(reading=self.reading._replace(at=at))


class NoReading(BadInput):
    """A report that says nothing about writes, wear or health."""


class Passing(NoReading):
    """No reading this time, from a source that usually gives one."""


class Asleep(Passing):
    def __init__(self) -> None:
        super().__init__("it is asleep, and was not woken")
