"""CrystalDiskInfo's `Smart` folder: a folder for each drive, named by model and serial run
together, and in it a file for each value, which gains a line in local time when that changes."""

import os
import re
from bisect import bisect_right
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from fenris.core.decoding import read_text
from fenris.core.figures import GIB, count
from fenris.core.problems import BadInput
from fenris.core.times import HOUR
from fenris.drives.importers.document import Options
from fenris.drives.importers.smartd import next_time
from fenris.drives.origin import Source
from fenris.drives.rules.health import Health
from fenris.drives.rules.readings import Reading
from fenris.drives.sample import NoReading, Note, Sample
from fenris.tables.files import TABLE_LIMIT

INDEX = "Smart.ini"
WRITES, LIFE, HOURS, TEMPERATURE = "HostWrites", "Life", "PowerOnHours", "Temperature"
CYCLES = "PowerOnCount"
SECTORS = {
    "reallocated": "ReallocatedSectorsCount",
    "pending": "CurrentPendingSectorCount",
    "uncorrectable": "UncorrectableSectorCount",
}
UNREAD = (
    *("HostReads", "NandWrites", "GBytesErased", "WearLevelingCount"),
    "ReallocationEventCount",
)
# Attribute 5's normalised value. It is 0 on NVMe, whose "reallocated sectors" are its wear.
SATA_ONLY = "05"
NO_WRITES = (
    "CrystalDiskInfo logged no writes and no life for this drive, as it does for a hard disk; "
    "for its health, import the text of Edit > Copy"
)

_OWN_FILE = re.compile(
    rf"(?:[0-9A-F]{{2}}|{'|'.join((WRITES, LIFE, HOURS, CYCLES, TEMPERATURE))}"
    rf"|{'|'.join((*SECTORS.values(), *UNREAD))})"
    rf"\.csv|{re.escape(INDEX)}"
)
_LINE = re.compile(r"(?P<time>\d{4}/\d\d/\d\d \d\d:\d\d:\d\d),(?P<value>-?\d{1,10})")
_MODEL_ENDING_IN_A_SIZE = re.compile(r"(?P<model>.+ \d+[GT]B)(?P<serial>[0-9A-Z]{8,})")


class LoggedValue(NamedTuple):
    at: int
    value: int


def folder_of(file: Path) -> Path | None:
    """The drive's folder, if this is one of CrystalDiskInfo's files. They are read together."""
    if not _OWN_FILE.fullmatch(file.name) or not os.path.isfile(file):
        return None
    return file.parent if is_folder(file.parent) else None


def is_folder(path: Path) -> bool:
    return any(os.path.isfile(path / name) for name in (INDEX, f"{WRITES}.csv"))


def samples(folder: Path, options: Options, note: Note) -> list[Sample]:
    def changes(name: str) -> list[LoggedValue]:
        return _changes(folder / f"{name}.csv", options, note)

    logs = {name: changes(name) for name in (WRITES, LIFE, HOURS, TEMPERATURE)}
    if not logs[WRITES] and not logs[LIFE]:
        raise NoReading(NO_WRITES)
    if any(change.value for change in changes(SATA_ONLY)):
        logs |= {name: changes(name) for name in SECTORS.values()}
    model, serial = _identity(folder.resolve(), options.serial)
    cycles = next((change.value for change in reversed(changes(CYCLES)) if change.value > 0), None)
    return [
        Sample(model, serial, _reading(logs, at), Source.IMPORT, power_cycles=cycles)
        for at in _times(logs)
    ]


def _identity(folder: Path, serial: str | None) -> tuple[str | None, str | None]:
    """Wherever the name is split, the drive's key is the same as in a report."""
    name = os.fsencode(folder.name).decode(errors="replace")
    if serial and name.endswith(serial):
        return name.removesuffix(serial) or None, serial
    if folder.parent.name.casefold() != "smart" and not os.path.isfile(folder / INDEX):
        return None, serial  # files copied out of their folder
    split = _MODEL_ENDING_IN_A_SIZE.fullmatch(name)
    return (split["model"], split["serial"]) if split else (None, name)


def _changes(file: Path, options: Options, note: Note) -> list[LoggedValue]:
    if not os.path.exists(file):
        return []
    try:
        text = read_text(file, TABLE_LIMIT)
    except BadInput as error:
        raise NoReading(f"{file.name}: {error}") from error
    changes: list[LoggedValue] = []
    # A power cut leaves zero bytes where the end of the file was to be.
    lines = [line.strip() for line in text.replace("\0", "\n").splitlines() if line.strip()]
    for line in lines:
        previous = changes[-1].at if changes else 0
        parts = _LINE.fullmatch(line)
        at = next_time(parts["time"].replace("/", "-"), options.zone, previous) if parts else None
        if parts and at and at >= previous:
            changes.append(LoggedValue(at, int(parts["value"])))
    if left_out := len(lines) - len(changes):
        note(f"{file.name}: {count(left_out, 'line')} garbled or out of order, and left out")
    if lines and not changes and file.stem == WRITES:
        raise NoReading(f"no line of {file.name} is a time and a number; import the original file")
    return changes


def _times(logs: dict[str, list[LoggedValue]]) -> list[int]:
    """Each hour's first change, and the last of all: a temperature changes every few minutes."""
    start = (logs[WRITES] or logs[LIFE])[0].at
    times = sorted({change.at for log in logs.values() for change in log if change.at >= start})
    first_of_hour = {at // HOUR: at for at in reversed(times)}
    return sorted({*first_of_hour.values(), times[-1]})


def _reading(logs: dict[str, list[LoggedValue]], at: int) -> Reading:
    def value(name: str) -> int | None:
        log = logs.get(name, [])
        known = bisect_right(log, at, key=attrgetter("at"))
        return log[known - 1].value if known and log[known - 1].value >= 0 else None

    life = value(LIFE)
    return Reading(
        at,
        counter=(value(WRITES) or 0) * GIB or None,
        percent_used=None if life is None else max(0, 100 - life),
        power_on_hours=value(HOURS),
        health=Health(
            reallocated=value(SECTORS["reallocated"]),
            pending=value(SECTORS["pending"]),
            uncorrectable=value(SECTORS["uncorrectable"]),
        ),
        temperature=value(TEMPERATURE) or None,
    )
