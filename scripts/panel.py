"""The panel of real drives that the forecast's tables are fitted on and measured against.

Its folder holds `readings.csv.xz`, of drives seen twice or more, and `population.csv.xz`, the
newest reading of every drive. A table is fitted on one half of the drives, and measured on the
other.
"""

import csv
import hashlib
import lzma
import random
import statistics
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from fenris.core.times import HOUR
from fenris.drives.rules.history import Reading
from fenris.drives.sata.choice import AtaEvidence
from fenris.drives.smart import json_report, text_report

T = TypeVar("T")

CREDIT = """\
# Derived from the bsdhw/SMART and linuxhw/EnterpriseDrive collections of the Linux Hardware
# Project's contributors, CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/).
"""
HOSTING_SOURCE = "ent"
RESAMPLES = 200
TAILS = 40  # each end of a 95% interval leaves out one part in 40


class Row(NamedTuple):
    """One reading of one drive."""

    drive: str
    interface: str  # nvme or sata
    model: str
    capacity: int | None
    in_hosting: bool  # in a hosting server, and not a desktop, firewall or NAS box
    time: int | None  # in seconds; the hosting servers' dates are redacted
    power_on_hours: int | None
    written: int | None
    percent_used: int | None
    power_cycles: int | None
    segment: int  # readings compare only within one

    @property
    def at(self) -> int | None:
        """The date, or for a hosting server, which is always on, its power-on time."""
        if not self.in_hosting:
            return self.time
        return None if self.power_on_hours is None else self.power_on_hours * HOUR

    @property
    def reading(self) -> Reading:
        return Reading(self.at or 0, self.written, self.percent_used, self.power_on_hours)


class Interval(NamedTuple):
    low: float
    high: float


def is_held_out(drive: str) -> bool:
    """Return whether the drive is in the half that no table is fitted on."""
    return hashlib.sha256(drive.encode()).digest()[0] % 2 == 1


def population(folder: Path) -> list[Row]:
    return list(_rows(folder / "population.csv.xz"))


def series(folder: Path) -> list[list[Row]]:
    """Return the readings of each segment of each drive that have a time and a total, in order."""
    segments: dict[tuple[str, int], dict[int, Row]] = defaultdict(dict)
    for row in _rows(folder / "readings.csv.xz"):
        if row.at is not None and row.written is not None:
            segments[row.drive, row.segment][row.at] = row
    return [[rows[at] for at in sorted(rows)] for rows in segments.values()]


@cache
def sata_reports(archive: str) -> dict[str, AtaEvidence]:
    """Return the full text reports under sata/ in an archive, by their file's name."""
    found = {}
    with tarfile.open(archive) as members:
        for member in members:
            if member.name.startswith("sata/") and (file := members.extractfile(member)):
                text = file.read().decode(errors="replace")
                for report in text_report.reports(text, UTC, lambda _: None):
                    found[member.name] = json_report.ata_evidence(report)
    return found


def interval(drives: Sequence[T], figure: Callable[[Sequence[T]], float]) -> Interval:
    """Return the 95% bootstrap interval of a figure. Each item is all the cases of one drive."""
    chance = random.Random(0)
    figures = [figure(chance.choices(drives, k=len(drives))) for _ in range(RESAMPLES)]
    cuts = statistics.quantiles(figures, n=TAILS, method="inclusive")
    return Interval(cuts[0], cuts[-1])


def _rows(path: Path) -> Iterator[Row]:
    """Yield the file's readings, except those whose total may have wrapped."""
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        for cells in csv.DictReader(file):
            if cells["wrap_suspect"] == "1":
                continue
            time = cells["time"]
            yield Row(
                drive=cells["drive"],
                interface=cells["interface"],
                model=cells["model"],
                capacity=_number(cells["capacity_bytes"]),
                in_hosting=cells["source"] == HOSTING_SOURCE,
                time=int(datetime.fromisoformat(time).timestamp()) if time else None,
                power_on_hours=_number(cells["power_on_hours"]),
                written=_number(cells["bytes_written"]),
                percent_used=_number(cells["percent_used"]),
                power_cycles=_number(cells["power_cycles"]),
                segment=int(cells.get("segment", 0)),
            )


def _number(cell: str) -> int | None:
    return int(cell) if cell else None
