"""A SATA drive's power-on hours."""

from fenris.drives.rules.first_look import MOST_HOURS
from fenris.drives.sata.evidence import AtaEvidence

POWER_ON_HOURS = "statistic 1/16"
INTEL_START = 894_794  # where the 330, 335 and 520 start to count
PACKED = 2**32  # the bytes above hold minutes or milliseconds


def power_on_hours(evidence: AtaEvidence) -> int | None:
    """The first that is possible: the hours as stated, less Intel's start, or the statistic."""
    statistic = evidence.statistics.get(POWER_ON_HOURS) or None
    stated = [] if evidence.hours is None else [evidence.hours % PACKED]
    witnesses = [*stated, *(hours - INTEL_START for hours in stated), statistic]
    return next((h for h in witnesses if h is not None and 0 <= h <= MOST_HOURS), None)
