"""Learning an attribute's unit from how it grows against the kernel's counter, within one boot."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from fenris.core.figures import GB, GIB, MIB
from fenris.drives.rules.readings import Reading
from fenris.drives.sata.choice import SECTOR, SECTORS_WRITTEN, Counter

COUNTABLE = ("241 raw", "246 raw", "225 raw", SECTORS_WRITTEN)  # may count host writes
UNITS = (SECTOR, 8 * SECTOR, MIB, 32 * MIB, GB, GIB)
LEAST_GROWTH = 4 * GIB
LEAST_COUNTS = 8
# The two counters are not read at the same instant, and a drive may update its own late.
LAG_BYTES = 256 * MIB
LAG_SHARE = Fraction(2, 100)


class Start(NamedTuple):
    """The first reading of a boot."""

    boot: str
    boot_bytes: int
    values: Mapping[str, int]


class Learned(NamedTuple):
    counter: Counter
    growth: int  # the bytes that it rests on


def start_for(start: Start | None, reading: Reading, values: Mapping[str, int]) -> Start | None:
    if reading.boot is None:
        return start
    if start and start.boot == reading.boot and start.boot_bytes <= reading.boot_bytes:
        return start
    return Start(reading.boot, reading.boot_bytes, countable(values))


def countable(values: Mapping[str, int]) -> dict[str, int]:
    return {name: values[name] for name in COUNTABLE if values.get(name)}


def learn(start: Start | None, reading: Reading, values: Mapping[str, int]) -> Learned | None:
    """The first value whose growth exactly one unit explains."""
    if start is None or start.boot != reading.boot:
        return None
    growth = reading.boot_bytes - start.boot_bytes
    for name, first in start.values.items():
        counts = values.get(name, 0) - first
        if growth < LEAST_GROWTH or counts < LEAST_COUNTS:
            continue
        lag = LAG_BYTES + growth * LAG_SHARE
        units = [unit for unit in UNITS if abs(counts * unit - growth) <= unit + lag]
        # That the statistic counts sectors does not show that it has never wrapped.
        if len(units) == 1 and not (name == SECTORS_WRITTEN and units[0] < MIB):
            return Learned(Counter(name, units[0]), growth)
    return None
