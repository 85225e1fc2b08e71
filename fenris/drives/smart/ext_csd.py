"""The wear and health of an eMMC, from three bytes of its EXT_CSD register."""

from fenris.drives.rules.health import EMMC, EMMC_STEP, UNREPORTED, Health
from fenris.drives.rules.history import Reading

NO_TOTAL = "an eMMC gives its wear in steps of 10%, and does not count its writes"
# An estimate of 1 means 0% to 10% used, 11 means over 100%, and 0 means that there is none.
ESTIMATES = range(1, 12)
# PRE_EOL_INFO is 1 as a rule, 2 once 80% of the reserved blocks are used, and 3 when it is urgent.
HEALTH_BY_PRE_EOL = {
    1: Health(failing=False),
    2: Health(failing=False, spare=20, spare_threshold=20),
    3: Health(failing=True, spare=10, spare_threshold=20),
}


def reading(at: int, estimates: list[int], pre_eol: int | None) -> Reading:
    """Return a reading whose wear is the low end of the range of the most worn kind of memory."""
    highest = max((each for each in estimates if each in ESTIMATES), default=None)
    used = None if highest is None else (highest - 1) * EMMC_STEP
    return Reading(at, percent_used=used, health=HEALTH_BY_PRE_EOL.get(pre_eol or 0, UNREPORTED))


def firmware(version: str) -> str:
    """Return the firmware's name, which marks the drive as an eMMC wherever it is stored."""
    return f"{EMMC} {version}".strip()
