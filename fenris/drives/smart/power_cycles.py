"""How often a SATA drive was switched on."""

from collections.abc import Iterable

from fenris.drives.sata.report import Attribute

ATTRIBUTE = 12


def among(attributes: Iterable[Attribute]) -> int | None:
    return next((each.raw for each in attributes if each.id == ATTRIBUTE), None)
