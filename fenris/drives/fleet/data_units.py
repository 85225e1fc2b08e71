"""What an NVMe drive wrote, whichever version of smartctl_exporter multiplied its data units.

Up to 0.9 the factor is the block size times 1,024, up to 0.12 the block size times 1,000, and since
then the right one. Only from 0.14 does the exporter give its version, so the factor is told from
what divides the counts.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fenris.drives.fleet.scrapes import Scrape
from fenris.drives.rules.history import is_decrease
from fenris.drives.smart.json_report import DATA_UNIT

# On a 4K drive, one right count in 8 is a multiple of the wrong factor by chance.
COUNTS_NEEDED = 6
MOST_GROWTH = 2  # times the total before, which is far from the 8 that a wrong factor gives
UNSETTLED = (
    "smartctl_exporter up to 0.12 overstates this drive's writes, and its counts don't yet show "
    "the version; that settles once the drive is used, or at once with version 0.14"
)


class UnitTally(NamedTuple):
    """What is remembered of one drive's counts, from which the exporter's factor is told."""

    at: int = 0
    total: int | None = None  # the last that was settled
    doubtful: Sequence[int] = ()  # the counts since, which fit several factors
    is_history_repaired: bool = False

    @property
    def is_settled(self) -> bool:
        return self.total is not None and not self.doubtful

    def after(self, scrape: Scrape) -> "UnitTally":
        """Return the tally after one more scrape, with its total settled if the factor is clear."""
        written = scrape.gauges["bytes_written"]
        counts = {written, scrape.gauges.get("bytes_read") or written}
        factors = _factors(counts, scrape.gauges.get("block_size", 0))
        totals = [_total(written, factor) for factor in factors]
        if len(totals) == 1:
            return self._settled(scrape.at, totals[0])
        if following := [total for total in totals if self._can_precede(total)]:
            return self._settled(scrape.at, min(following))
        # The version is trusted last, since just after a rollback it is newer than the count.
        if scrape.names_version or not factors:
            return self._settled(scrape.at, written)
        doubtful = sorted({*self.doubtful, *counts})
        if len(doubtful) >= COUNTS_NEEDED:
            return self._settled(scrape.at, min(totals))
        return self._replace(at=scrape.at, doubtful=doubtful)

    def _settled(self, at: int, total: int) -> "UnitTally":
        return self._replace(at=at, total=total, doubtful=())

    def _can_precede(self, total: int) -> bool:
        if self.total is None:
            return False
        return not is_decrease(self.total, total) and total <= MOST_GROWTH * self.total


def repaired_totals(newest_first: Sequence[int], scrape: Scrape, total: int) -> Iterator[int]:
    """Yield the true totals of counters that were stored as an old exporter gave them.

    They are worked out backwards from a scrape whose true total is known.
    """
    factor = scrape.gauges["bytes_written"] * DATA_UNIT // total
    for counter in newest_first:
        if factor != DATA_UNIT or is_decrease(counter, total):
            factors = _factors({counter}, scrape.gauges["block_size"])
            fitting = [each for each in factors if not is_decrease(_total(counter, each), total)]
            # With none, the drive's own count was reset, under the same exporter.
            factor = min(fitting, default=factor if factor in factors else DATA_UNIT)
        total = _total(counter, factor)
        yield total


def _factors(counts: set[int], block_size: int) -> list[int]:
    """Return the factors that any exporter has used and that divide all of the counts."""
    possible = {DATA_UNIT, block_size * 1000, block_size * 1024} - {0}
    return [factor for factor in possible if not any(count % factor for count in counts)]


def _total(count: int, factor: int) -> int:
    return count * DATA_UNIT // factor
