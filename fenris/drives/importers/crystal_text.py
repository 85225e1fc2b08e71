"""CrystalDiskInfo's text (Edit > Copy). Its labels are English in every language, while the names
of attributes and the words after numbers are translated."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, tzinfo
from typing import Any

from fenris.core.figures import GB, GIB, MIB
from fenris.core.times import seconds
from fenris.drives.importers.attribute_names import names_for
from fenris.drives.importers.document import Document, Found
from fenris.drives.sample import NoReading, Sample
from fenris.drives.sata.choice import SECTOR
from fenris.drives.sata.report import Attribute
from fenris.drives.smart.json_report import DATA_UNIT, NVME_LOG, ata_sections
from fenris.drives.smart.temperatures import ZERO_CELSIUS
from fenris.drives.smart.text_report import digits

TIME_FORMAT = "%Y/%m/%d %H:%M:%S"
NO_DRIVE = "CrystalDiskInfo's text, but with no drive's details; copy it whole with Edit > Copy"
# It numbers the values of NVMe's health log as if they were attributes.
NVME_KEYS = {
    0x01: "critical_warning",
    0x03: "available_spare",
    0x04: "available_spare_threshold",
    0x05: "percentage_used",
    0x06: "data_units_read",
    0x07: "data_units_written",
    0x0B: "power_cycles",
    0x0C: "power_on_hours",
    0x0E: "media_errors",
}
NVME_KELVIN = 0x02
# Where "Host Writes", which is cut to whole GiB, may have come from.
COUNTERS, UNITS = (241, 246, 225), (SECTOR, MIB, 32 * MIB)

_TELLING = re.compile(r"^(?:CrystalDiskInfo \d.*hiyohiyo|Health Status : |ID .*Raw ?Values)", re.M)
_DATE_OR_DRIVE = re.compile(r"^(?=(?:Date|Model) : )", re.MULTILINE)
_FIELD = re.compile(r"^([A-Z][A-Za-z ]{3,20}) : (.*)$", re.MULTILINE)
_NVME_ROW = re.compile(r"^([0-9A-F]{2}) ([0-9A-F]{12})(?: |$)", re.MULTILINE)
# SandForce's raw values have a seventh byte in front, which is no part of the count.
_ATA_ROW = re.compile(
    r"^(?P<id>[0-9A-F]{2}) (?P<value>[_\d]{3}) [_\d]{3} (?P<threshold>[-_\d]{3})"
    r" (?:[0-9A-F]{2})?(?P<raw>[0-9A-F]{12})(?: |$)",
    re.MULTILINE,
)
_GIGABYTES = re.compile(r"(\d{1,7})[.,](\d) GB")
_LIFE = re.compile(r"\((\d{1,3}) ?%\)")

Fields = Mapping[str, str]


def is_text(document: Document) -> bool:
    return bool(_TELLING.search(document.plain))


def samples(document: Document) -> Iterator[Found]:
    at, drives = None, 0
    for part in _DATE_OR_DRIVE.split(document.plain):
        fields = {label: value.strip() for label, value in reversed(_FIELD.findall(part))}
        if "Date" in fields:
            at = _time(fields["Date"], document.options.zone)
        if "Model" in fields or _NVME_ROW.search(part) or _ATA_ROW.search(part):
            drives += 1
            yield _drive(part, fields, at, document)
    if not drives:
        yield NoReading(NO_DRIVE)


def _drive(text: str, fields: Fields, at: int | None, document: Document) -> Found:
    rotation, size = fields.get("Rotation Rate", ""), _GIGABYTES.match(fields.get("Disk Size", ""))
    report: dict[str, Any] = {
        "model_name": fields.get("Model"),
        "serial_number": fields.get("Serial Number"),
        "firmware_version": fields.get("Firmware"),
        "rotation_rate": digits(rotation) or 0,
        "user_capacity": {"bytes": int(size[1] + size[2]) * GB // 10 if size else None},
        "local_time": {"time_t": at},
        "power_on_time": {"hours": digits(fields.get("Power On Hours"))},
        "power_cycle_count": digits(fields.get("Power On Count")),
        "temperature": {"current": digits(fields.get("Temperature"))},
    }
    life = _LIFE.search(fields.get("Health Status", ""))
    used = max(0, 100 - int(life[1])) if life else None
    written = (digits(fields.get("Host Writes")) or 0) * GIB
    attributes = _attributes(text, fields.get("Model", ""))
    written = _exact(written, attributes)
    if attributes or digits(rotation):
        found = document.sample(report | ata_sections(attributes, {}))
        if isinstance(found, Sample) or not written:
            return _as_stated(found, written, used)
    raws = {int(id_, 16): int(raw, 16) for id_, raw in _NVME_ROW.findall(text)}
    if not raws and not written:
        return NoReading(f"CrystalDiskInfo shows no SMART values for {fields.get('Model')}")
    # The lines above the table stand in where it is cut off, or says nothing without them.
    log = {
        "data_units_written": written // DATA_UNIT or None,
        "percentage_used": used,
        "power_on_hours": report["power_on_time"]["hours"],
    }
    if NVME_KELVIN in raws:
        report["temperature"] = {"current": raws[NVME_KELVIN] - ZERO_CELSIUS}
    log |= {key: raws[id_] for id_, key in NVME_KEYS.items() if id_ in raws}
    found = document.sample(report | {NVME_LOG: log})
    return found if raws else _as_stated(found, written, used)


def _attributes(text: str, model: str) -> list[Attribute]:
    names = names_for(model)
    return [
        Attribute(
            id=int(row["id"], 16),
            name=names.get(int(row["id"], 16), ""),
            normalised=digits(row["value"].lstrip("_")),
            raw=int(row["raw"], 16),
            threshold=digits(row["threshold"].lstrip("_")),
        )
        for row in _ATA_ROW.finditer(text)
    ]


def _exact(written: int, attributes: list[Attribute]) -> int:
    totals = ((a.raw or 0) * unit for a in attributes if a.id in COUNTERS for unit in UNITS)
    return next((total for total in totals if written and 0 <= total - written < GIB), written)


def _as_stated(found: Found, written: int, used: int | None) -> Found:
    """CrystalDiskInfo knows the controller, which the bare numbers of attributes do not tell."""
    if not isinstance(found, Sample) or not written:
        return found
    percent_used = found.reading.percent_used if used is None else used
    reading = found.reading._replace(counter=written, percent_used=percent_used)
    return found._replace(reading=reading, ata=None, advice=None)


def _time(text: str, zone: tzinfo | None) -> int | None:
    try:
        return seconds(datetime.strptime(text, TIME_FORMAT).replace(tzinfo=zone))
    except (ValueError, OverflowError):
        return None
