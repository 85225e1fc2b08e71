"""All that is kept of how one SATA drive is read: the findings, and the unit that its user gave."""

import json
from typing import NamedTuple

from fenris.core.figures import PB
from fenris.core.times import HOUR
from fenris.drives.rules.readings import Reading
from fenris.drives.sata.choice import (
    LINK_SPEED,
    SECTORS_WRITTEN,
    Ata,
    Basis,
    Counter,
    CounterChoice,
    agree,
)
from fenris.drives.sata.findings import PinFindings
from fenris.drives.sata.kernel_unit import COUNTABLE
from fenris.drives.sata.wraps import Odometer, lap_of

MOST_BYTES: int = 100 * PB  # five years of a saturated link
DOUBTED_FROM: int = PB  # below this, too few hours are likelier the misreading


class Pin(NamedTuple):
    findings: PinFindings = PinFindings()
    odometer: Odometer = Odometer()
    flag_unit: int | None = None  # the last --unit
    setting_unit: int | None = None
    # The choice that made the figures of format 1, which has no raw values, and its last row.
    legacy: CounterChoice | None = None
    legacy_until: int = 0

    @classmethod
    def load(cls, stored: str | None, last_row: int) -> "Pin":
        if not stored:
            return cls()
        if is_legacy(stored):
            legacy = CounterChoice.from_json(json.loads(stored))
            unit = legacy.counters[0].unit if legacy.guessed and legacy.counters else None
            return cls(flag_unit=unit, legacy=legacy, legacy_until=last_row).restarted()
        parts = json.loads(stored)
        parts["findings"] = PinFindings.from_json(parts["findings"])
        parts["odometer"] = Odometer(*parts["odometer"])
        parts["legacy"] = parts["legacy"] and CounterChoice.from_json(parts["legacy"])
        return cls(**parts)

    def stored(self) -> str:
        return json.dumps(self._asdict(), separators=(",", ":"))

    def restarted(self) -> "Pin":
        """As it was before any reading with raw values."""
        legacy = self.legacy or CounterChoice()
        reported = CounterChoice(() if legacy.guessed else legacy.counters, legacy.wear)
        return self._replace(findings=PinFindings(reported), odometer=Odometer())

    @property
    def choice(self) -> CounterChoice:
        found, told = self.findings.choice, self._told
        if told is None or told in found.counters or found.basis >= Basis.AGREEMENT:
            return found
        return found if self.objection else found._replace(counters=(told,), guessed=True)

    @property
    def objection(self) -> str | None:
        """Why the user's unit is not used."""
        found, told, values = self.findings.choice, self._told, self.findings.values
        if told is None or told.name not in values or told in found.counters:
            return None
        total = values[told.name] * told.unit
        if not is_possible(total, self.findings.hours):
            return "no drive can have written that much"
        theirs = Ata(values, found).counter(found)
        if found.basis < Basis.AGREEMENT or theirs is None or agree(theirs, total):
            return None
        if found.basis is Basis.KERNEL:
            return "its growth against the kernel's counter shows another"
        return "two of the drive's own values agree on another total"

    @property
    def _told(self) -> Counter | None:
        unit = self.setting_unit or self.flag_unit
        legacy = {counter.name for counter in self.legacy.counters} if self.legacy else set()
        # A drive whose old figures came from the statistic may well have an attribute too.
        present = self.findings.values or legacy - {SECTORS_WRITTEN}
        name = next((name for name in COUNTABLE if name in present), None)
        return Counter(name, unit) if unit and name else None

    def after(self, reading: Reading, ata: Ata) -> "Pinned":
        """Take in the next reading in time."""
        pin = self._replace(findings=self.findings.after(reading, ata))
        choice = pin.choice
        return pin.continued(figures(reading, ata, choice), choice)

    def continued(self, reading: Reading, choice: CounterChoice) -> "Pinned":
        lap = lap_of(choice)
        if not lap or reading.counter is None:
            return Pinned(self, reading)
        odometer = self.odometer.after(reading, lap)
        total = reading.counter + odometer.laps * lap
        return Pinned(self._replace(odometer=odometer), reading._replace(counter=total))


class Pinned(NamedTuple):
    pin: Pin
    reading: Reading


def is_legacy(stored: str) -> bool:
    return stored.startswith("[")


def figures(reading: Reading, ata: Ata, choice: CounterChoice) -> Reading:
    counter = ata.counter(choice)
    if counter and not is_possible(counter, reading.power_on_hours):
        counter = None
    return reading._replace(counter=counter, percent_used=ata.percent_used(choice))


def is_possible(total: int, hours: int | None) -> bool:
    most = min(MOST_BYTES, hours * HOUR * LINK_SPEED) if hours else MOST_BYTES
    return total <= max(most, DOUBTED_FROM)
