"""The panel's drives whose figures can be trusted, for the field table and the peers.

The panel's SATA figures were decoded by an earlier reader. Some of its readings are also among the
full reports, and a family in which today's reader finds other figures is left out.
"""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import panel
import sata_table
from panel import Row

from fenris.core.figures import GIB
from fenris.drives.field import endurance
from fenris.drives.rules.history import History
from fenris.drives.rules.identity import Interface, Kind, is_server, letters
from fenris.drives.sata.choice import AtaEvidence
from fenris.drives.smart.ata_health import power_cycles_among

MISREAD_SHARE = 0.2


def kind(row: Row) -> Kind:
    return Kind(Interface(row.interface), is_server(row.model))


def history(row: Row) -> History:
    return History(counter=row.written, percent_used=row.percent_used)


def share(verdicts: Sequence[bool]) -> str:
    """Format the share of drives for which a verdict is true, with its 95% interval."""
    low, high = panel.interval(verdicts, statistics.fmean)
    return f"{statistics.fmean(verdicts):.1%} ({low:.1%}-{high:.1%}) of {len(verdicts)}"


def trusted(folder: Path) -> list[Row]:
    """Return the newest reading of each trusted drive. `folder` holds panel/ and reports/."""
    rows = panel.population(folder / "panel")
    misread = _misread_families(folder, rows)
    return [row for row in rows if row.interface == Interface.NVME or _family(row) not in misread]


def _family(row: Row) -> str:
    return endurance.family(row.model, row.capacity or 0)


def _misread_families(folder: Path, newest: list[Row]) -> set[str]:
    earlier = [row for segment in panel.series(folder / "panel") for row in segment]
    twins = defaultdict(list)
    for row in [*newest, *earlier]:
        twins[letters(row.model), row.power_on_hours, row.power_cycles].append(row)
    verdicts = defaultdict(list)
    for report in panel.sata_reports(str(folder / "reports/reports.tar.xz")).values():
        cycles = power_cycles_among(report.attributes)
        # Drives that were installed together have the same hours, so any twin may be the one.
        if rows := twins.get((letters(report.model), report.hours, cycles)):
            verdicts[_family(rows[0])].append(all(_differs(row, report) for row in rows))
    return {name for name, wrong in verdicts.items() if sum(wrong) >= MISREAD_SHARE * len(wrong)}


def _differs(row: Row, report: AtaEvidence) -> bool:
    """Return whether the reader finds another figure in the report than the row has, or none."""
    total, used = sata_table.figures(report, None)
    if row.written is not None:
        allowed = max(GIB, sata_table.SHARE_ALLOWED * row.written)
        if total is None or abs(total - row.written) > allowed:
            return True
    if row.percent_used is None:
        return False
    return used is None or abs(used - row.percent_used) > sata_table.POINTS_ALLOWED
