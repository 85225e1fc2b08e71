"""A SATA drive's raw values, and the choice of those that give its total and its wear.

A witness is one value that may give the figure: an attribute, or a device statistic.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from fenris.core.figures import GIB, MB

# smartctl gives each of these attributes to the drives of one maker or controller only.
TELLING_NAMES = {
    (235, "POR_Recovery_Count"): "Samsung",
    (233, "SandForce_Internal"): "SandForce",
    (218, "CRC_Error_Count"): "Phison",
}

SECTOR = 512
SECTORS_WRITTEN = "statistic 1/24"
PERCENT_USED = "statistic 7/8"
WRAP = 2**32  # many drives keep only this much of SECTORS_WRITTEN
NO_WEAR = 255  # a placeholder
LINK_SPEED: int = 600 * MB  # a second: all that a SATA link carries


class Attribute(NamedTuple):
    """One row of a drive's table of SMART attributes."""

    id: int
    name: str
    normalised: int | None
    raw: int | None
    threshold: int | None = None


class AtaEvidence(NamedTuple):
    """Everything in one SATA report that bears on the drive's total and its wear."""

    attributes: Sequence[Attribute]
    statistics: Mapping[str, int]  # by names like "statistic 1/24": the page and the offset
    model: str = ""
    family: str = ""  # as smartctl's database names it
    firmware: str = ""
    capacity: int | None = None
    hours: int | None = None  # as the drive states them
    sector_size: int = SECTOR
    statistics_asked: bool = False  # if so and there are none, the drive has none

    @property
    def has_model(self) -> bool:
        return bool(self.model or self.family)

    def is_by(self, maker: str) -> bool:
        """Return whether the pattern fits the family, the model, or a maker's own attribute."""
        told = (TELLING_NAMES.get((each.id, each.name), "") for each in self.attributes)
        described = " ".join((self.family, self.model, *filter(None, told)))
        return bool(re.search(maker, described, re.IGNORECASE))

    def named(self, id_: int, name: str) -> Attribute | None:
        """Return the attribute with this id, if its name fits the pattern."""
        fitting = (a for a in self.attributes if a.id == id_ and re.fullmatch(name, a.name))
        return next(fitting, None)


class ChoiceBasis(IntEnum):
    """The evidence that a choice rests on, the weakest first."""

    UNWEIGHED = 0  # nothing was chosen, or it was stored with no evidence
    ONE_WITNESS = 1  # a name or the statistic, which is physically possible and uncontradicted
    MODEL = 2  # the table of units by model
    AGREEMENT = 3  # two witnesses in one report
    KERNEL = 4  # its growth against the kernel's counter over the same time


class Counter(NamedTuple):
    """A value that counts host writes, and the size of one count."""

    name: str  # a key of `Ata.values`
    unit: int  # bytes


class Wear(NamedTuple):
    """A value that gives the wear, and its direction."""

    name: str  # a key of `Ata.values`
    counts_down: bool  # from 100, as life left


class CounterChoice(NamedTuple):
    """The values that give a drive's counter and its wear."""

    counters: Sequence[Counter] = ()  # the best first; they agreed when chosen
    wear: Wear | None = None
    guessed: bool = False  # the source names no units, so only the user can have given one
    basis: ChoiceBasis = ChoiceBasis.UNWEIGHED  # of the counters
    wear_basis: ChoiceBasis = ChoiceBasis.UNWEIGHED

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "CounterChoice":
        counters, wear, guessed, *bases = stored
        if isinstance(wear, str):  # format 1
            wear = wear, wear != PERCENT_USED
        wear = Wear(*wear) if wear else None
        return cls(
            tuple(Counter(*each) for each in counters), wear, guessed, *map(ChoiceBasis, bases)
        )


class Ata(NamedTuple):
    """The raw values of one report, which are stored so that they can be read anew."""

    values: Mapping[str, int]  # by "241 raw", "177 normalised", or a statistic's name above
    choice: CounterChoice  # what this one report supports
    is_late: bool = False  # older than the kernel's counter beside it, so not to be compared

    def counter(self, choice: CounterChoice) -> int | None:
        """Return the bytes written under a choice. An attribute restores a wrapped statistic."""
        present = [each for each in choice.counters if self.values.get(each.name)]
        if not present:
            return None
        best, *others = present
        total = self.values[best.name] * best.unit
        if best.name == SECTORS_WRITTEN and others:
            lap, witness = WRAP * best.unit, self.values[others[0].name] * others[0].unit
            total += max(0, round((witness - total) / lap)) * lap
        return total

    def percent_used(self, choice: CounterChoice) -> int | None:
        if choice.wear is None or choice.wear.name not in self.values:
            return None
        value = self.values[choice.wear.name]
        if choice.wear.counts_down:
            return 100 - value if value <= 100 else None
        return None if value == NO_WEAR else value


def values_of(attributes: Iterable[Attribute]) -> dict[str, int]:
    """Return the attributes' values by names such as "241 raw" and "177 normalised"."""
    parts = ((a.id, part, getattr(a, part)) for a in attributes for part in ("raw", "normalised"))
    return {f"{id_} {part}": value for id_, part, value in parts if value is not None}


def agree(one: int, other: int) -> bool:
    """Return whether two totals differ by no more than the coarsest unit and a little lag."""
    allowed: int = GIB + max(one, other) // 100
    return abs(one - other) <= allowed
