"""This module tells a hard disk by its attributes, for reports that state no rotation rate."""

from collections.abc import Iterable

from fenris.drives.sata.report import Attribute

SPIN_UP_TIME, SEEK_ERROR_RATE, SPIN_RETRY_COUNT = 3, 7, 10
MECHANICAL = (SPIN_UP_TIME, SEEK_ERROR_RATE, SPIN_RETRY_COUNT)
PLACEHOLDERS = (None, 0, 100)  # normalised values


def has_spindle(attributes: Iterable[Attribute]) -> bool:
    """Return whether the attributes show a motor and heads that have been used.

    Many SSDs list the same attributes for old software's sake, but never move their values.
    """
    listed = [each for each in attributes if each.id in MECHANICAL]
    has_moved = any(each.raw or each.normalised not in PLACEHOLDERS for each in listed)
    return len(listed) > 1 and has_moved
