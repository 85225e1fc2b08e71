"""How full a drive is."""

from typing import NamedTuple

# The paths of the drives that each receive all that is written somewhere: one, or a mirror's.
Place = tuple[str, ...]
UNKNOWN: Place = ()


class Space(NamedTuple):
    """What the mounted file systems that lie on one drive say of themselves."""

    used: int
    size: int
    written: int | None  # in their whole lives, where they count that: a floor for the drive's
