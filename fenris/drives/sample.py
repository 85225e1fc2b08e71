"""A sample, which is what any source says of one drive, and the reasons for having none."""

from collections.abc import Callable
from typing import NamedTuple

from fenris.core.problems import BadInput
from fenris.drives.origin import Source
from fenris.drives.rules.health import UNREPORTED
from fenris.drives.rules.history import Reading
from fenris.drives.rules.identity import identity_key
from fenris.drives.rules.power import Uptime
from fenris.drives.sata.choice import Ata

# A callback that takes a remark for the user about a file that could still be read.
Note = Callable[[str], None]


class Sample(NamedTuple):
    """A reading together with the identity and location of its drive."""

    model: str | None
    serial: str | None
    reading: Reading
    source: Source
    path: str | None = None
    host: str | None = None
    capacity: int | None = None
    advice: str | None = None  # why there is no better source or no total, and the remedy
    ata: Ata | None = None  # the raw values, from which a SATA drive's counter is chosen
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
        """Whether it holds any figure of writes, wear, temperature or health."""
        reading = self.reading
        figures = reading.counter, reading.percent_used, reading.temperature
        return reading.health != UNREPORTED or any(figure is not None for figure in figures)

    def of_hard_disk(self) -> "Sample":
        """Return the sample with only its health, since a hard disk has no write endurance."""
        reading = self.reading._replace(counter=None, percent_used=None)
        return self._replace(reading=reading, spins=True, ata=None, advice=None)

    def dated(self, at: int) -> "Sample":
        return self._replace(reading=self.reading._replace(at=at))


class NoReading(BadInput):
    """The source said nothing about the drive's writes, wear or health."""


class Passing(NoReading):
    """A source that usually gives a reading gave none this time."""


class Asleep(Passing):
    """The drive is in standby, and reading it would wake it."""

    def __init__(self) -> None:
        super().__init__("it is asleep, and was not woken")
