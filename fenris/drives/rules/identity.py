"""Which drive is which: model and serial, never the device path, firmware or WWN."""

import re
from functools import lru_cache

from fenris.core.figures import GB
from fenris.core.times import HOUR
from fenris.drives.rules.history import is_decrease
from fenris.drives.rules.readings import Reading

PLACEHOLDERS = re.compile(
    r"0*|x+|f{4,}|redacted|removed|unknown|none|null|na|notavailable|notspecified|noserial"
    r"|serial(?:number)?|hidden|masked|defaultstring|tobefilledbyoem|0?123456789(?:0|abc(?:def)?)?"
)
MOST_HOURS_LOST = 26  # a misread zone can swap two reports
MOST_HOURS_AHEAD = 1000  # a machine's clock can be weeks behind
ONE_SITTING = HOUR
FASTEST_WRITES = 16 * GB  # a second


def letters(text: str | None) -> str:
    """smartd writes `_` for everything but letters and digits, so nothing else can count."""
    return "".join(filter(str.isalnum, (text or "").casefold()))


@lru_cache(maxsize=1024)  # an import asks for each of its readings
def identity_key(model: str | None, serial: str | None) -> str:
    """The key under which a drive is filed; blank if its serial says nothing."""
    return "" if PLACEHOLDERS.fullmatch(letters(serial)) else letters(model) + letters(serial)


def can_be_one_drive(one: Reading, other: Reading) -> bool:
    """Power-on hours neither fall nor far outrun the clock. A pair bought together has the same
    hours, so within one sitting the counter tells them apart."""
    earlier, later = (one, other) if one.at <= other.at else (other, one)
    elapsed = later.at - earlier.at
    if earlier.power_on_hours and later.power_on_hours:
        powered = later.power_on_hours - earlier.power_on_hours
        if not -MOST_HOURS_LOST <= powered <= elapsed / HOUR + MOST_HOURS_AHEAD:
            return False
    if elapsed > ONE_SITTING or not earlier.counter or not later.counter:
        return True
    has_leapt = later.counter - earlier.counter > FASTEST_WRITES * max(elapsed, 1)
    return not has_leapt and not is_decrease(earlier.counter, later.counter)
