"""How full a drive is."""

from typing import NamedTuple


class Space(NamedTuple):
    """What the mounted file systems that lie on one drive say of themselves."""

    used: int
    size: int
    written: int | None  # in their whole lives, where they count that: a floor for the drive's
