"""A report that smartctl_exporter only repeats is no new reading.

When smartctl can't read a drive, because it sleeps or has died, the exporter goes on serving the
last report, with its exit status, and no series gives that report's age. A drive that answers
moves something, even while idle: its power-on hours, its temperature or its bytes read.
"""

import zlib
from typing import NamedTuple

from fenris.drives.fleet.scrapes import Scrape


class LastChange(NamedTuple):
    """This is what is remembered of the values that one exporter gives for one drive."""

    at: int = 0
    checksum: int = 0

    def after(self, scrape: Scrape) -> "LastChange":
        attributes = {key: sorted(parts.items()) for key, parts in scrape.attributes.items()}
        values = scrape.gauges, attributes, scrape.statistics, scrape.temperatures
        checksum = zlib.crc32(repr([sorted(each.items()) for each in values]).encode())
        # With no power-on hours, nothing need move, so a repeat shows nothing.
        is_repeat = checksum == self.checksum and bool(scrape.gauges.get("power_on_seconds"))
        return self if is_repeat or scrape.at < self.at else LastChange(scrape.at, checksum)
