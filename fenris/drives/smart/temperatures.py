"""Which temperatures and temperature limits can be believed. All are in °C."""

# A drive with no sensor gives 0, -1, 128 or 255.
POSSIBLE = range(1, 121)
# SSDs that are sold for 70 °C state limits of 40 to 55, and 127 stands for none.
SSD_LIMITS = range(60, 121)
HARD_DISK_LIMITS = range(50, 71)
ZERO_CELSIUS = 273  # in kelvin, as drives round it


def current(*stated: int | None) -> int | None:
    """Return the first of the stated temperatures that is possible."""
    return next((degrees for degrees in stated if degrees in POSSIBLE), None)


def limit(*stated: int | None, spins: bool = False) -> int | None:
    """Return the lowest of the stated limits that is believable."""
    believable = HARD_DISK_LIMITS if spins else SSD_LIMITS
    return min((degrees for degrees in stated if degrees and degrees in believable), default=None)


def from_kelvin(kelvin: float | None) -> int | None:
    return current(round(kelvin - ZERO_CELSIUS)) if kelvin else None
