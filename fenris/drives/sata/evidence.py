"""What one SATA report holds that bears on its total and its wear."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fenris.drives.sata.choice import SECTOR

# smartctl gives each of these attributes to the drives of one maker or controller only.
TELLING_NAMES = {
    (235, "POR_Recovery_Count"): "Samsung",
    (233, "SandForce_Internal"): "SandForce",
    (218, "CRC_Error_Count"): "Phison",
}


class Attribute(NamedTuple):
    id: int
    name: str
    normalised: int | None
    raw: int | None
    threshold: int | None = None


class AtaEvidence(NamedTuple):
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
        """The attribute of this id, if its name fits the pattern."""
        fitting = (a for a in self.attributes if a.id == id_ and re.fullmatch(name, a.name))
        return next(fitting, None)


def values_of(attributes: Iterable[Attribute]) -> dict[str, int]:
    parts = ((a.id, part, getattr(a, part)) for a in attributes for part in ("raw", "normalised"))
    return {f"{id_} {part}": value for id_, part, value in parts if value is not None}
