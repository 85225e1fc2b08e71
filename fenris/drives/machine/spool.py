"""The reports that the system service's root-owned script saved."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from fenris.drives.origin import Source
from fenris.drives.sample import NoReading, Sample
from fenris.drives.smart.json_report import SmartctlJson, sample_of
from fenris.drives.smart.smartctl import SmartDevice

SPOOL = "run/fenris"


@dataclass(frozen=True)
class SpooledReport:
    """A saved report's time, and its sample or the reason why it has none."""

    at: int
    answer: Sample | NoReading


def reports(root: Path) -> dict[str, SpooledReport]:
    """Return the newest saved report of each device, by the device's name."""
    found: list[tuple[str, SpooledReport]] = []
    for file in (root / SPOOL).glob("*.json"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            found.append(_saved(file))
    return dict(sorted(found, key=lambda each: each[1].at))


def _saved(file: Path) -> tuple[str, SpooledReport]:
    report = json.loads(file.read_text(errors="replace"))
    name = _asked(report).name
    try:
        sample = sample_of(report, Source.SERVICE)
    except NoReading as refusal:
        return name, SpooledReport(int(file.stat().st_mtime), refusal)
    return name, SpooledReport(sample.reading.at, sample._replace(path=name))


def _asked(report: SmartctlJson) -> SmartDevice:
    """Return the report's device, from its command line, since a failed report has no `device`."""
    match report.get("smartctl", {}).get("argv"):
        case [*_, "-d", str(type_), str(path)]:
            return SmartDevice(path, type_)
    return SmartDevice(report["device"]["name"], report["device"]["type"])
