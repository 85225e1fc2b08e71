"""Telling the user that a drive's stored readings were corrected."""

from collections.abc import Sequence
from typing import NamedTuple

from fenris.core.figures import count, size
from fenris.core.state import notices
from fenris.core.state.database import Connection, recall, remember
from fenris.core.times import DAY
from fenris.drives.rules.history import Reading
from fenris.drives.sata.choice import agree
from fenris.drives.sata.counter_rules import WEAR_TOLERANCE
from fenris.drives.store.drive_records import DriveRecord

NOTICE_LASTS = 7 * DAY
MISREAD = "misread drives"  # the ids of those whose recs have yet to be withdrawn


class CorrectedFigure(NamedTuple):
    """A stored reading, before and after its correction."""

    old: Reading
    new: Reading

    @property
    def is_of_total(self) -> bool:
        old, new = self.old.counter, self.new.counter
        return not agree(old, new) if old and new else old != new

    @property
    def is_of_wear(self) -> bool:
        old, new = self.old.percent_used, self.new.percent_used
        return old != new if old is None or new is None else abs(old - new) > WEAR_TOLERANCE


def announce(
    db: Connection, record: DriveRecord, changes: Sequence[CorrectedFigure], now: int
) -> str | None:
    """Give the user one notice and return its text, unless the changes are only rounding."""
    totals = [change for change in changes if change.is_of_total]
    wears = [change for change in changes if change.is_of_wear]
    said = []
    if totals:
        old, new = totals[-1]
        said.append(f"written {_total(new)}, was {_total(old)}")
    if wears:
        old, new = wears[-1]
        said.append(f"wear {_wear(new)}, was {_wear(old)}")
    if not said:
        return None
    amount = count(len({*totals, *wears}), "stored reading")
    text = f"{name_of(record)}: {amount} corrected ({'; '.join(said)})"
    lost = sum(change.new.counter is None for change in totals)
    if 0 < lost < len(totals):
        text += f"; no total is known for {lost:,} of them"
    notices.put(db, f"corrected:{record.id}", text, now, NOTICE_LASTS)
    # A figure that was unknown has misled nobody.
    if any(c.old.counter for c in totals) or any(c.old.percent_used is not None for c in wears):
        remember(db, MISREAD, sorted({*(recall(db, MISREAD) or ()), record.id}))
    return text


def name_of(record: DriveRecord) -> str:
    return " ".join(filter(None, (record.model, record.serial))) or record.id


def _total(reading: Reading) -> str:
    return "unknown" if reading.counter is None else size(reading.counter)


def _wear(reading: Reading) -> str:
    return "unknown" if reading.percent_used is None else f"{reading.percent_used}%"
