"""This module says how worn a drive is. An eMMC gives only a range, which is stored as its low end.

No store has a field for the kind of a drive, so an eMMC is known by the name of its firmware.
"""

from typing import NamedTuple

EMMC = "eMMC"
EMMC_STEP = 10
WORN_OUT = 100


class Worn(NamedTuple):
    """The percentage of endurance that is used lies from `low` to `high`, which may be open."""

    low: int
    high: int | None

    @property
    def text(self) -> str:
        if self.high is None:
            return f"over {self.low}%"
        return f"{self.low}%" if self.low == self.high else f"{self.low}% to {self.high}%"


def worn(percent_used: int | None, firmware: str | None) -> Worn | None:
    if percent_used is None:
        return None
    if (firmware or "").partition(" ")[0] != EMMC:
        return Worn(percent_used, percent_used)
    return Worn(percent_used, None if percent_used >= WORN_OUT else percent_used + EMMC_STEP)
