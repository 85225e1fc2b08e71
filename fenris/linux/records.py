"""The small values that other packages' rules and reports share with this one."""

from typing import NamedTuple

# The paths of the drives that each receive all that is written somewhere: one, or a mirror's.
Place = tuple[str, ...]
UNKNOWN: Place = ()


class Space(NamedTuple):
    """How full the mounted file systems on one drive are, and what they have written."""

    used: int
    size: int
    written: int | None  # over their lives, if they count that; the drive has written at least this
