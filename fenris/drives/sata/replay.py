"""Working out all of a drive's readings again, as if it had been read right from the start."""

from collections.abc import Sequence
from typing import NamedTuple

from fenris.drives.rules.readings import Reading
from fenris.drives.sata import format_1
from fenris.drives.sata.choice import Ata
from fenris.drives.sata.pin import Pin, figures


class ReplayEntry(NamedTuple):
    reading: Reading  # as it was first stored
    ata: Ata | None
    is_legacy: bool = False


class Replayed(NamedTuple):
    pin: Pin
    readings: list[Reading]


def replay(pin: Pin, entries: Sequence[ReplayEntry]) -> Replayed:
    """`entries` are in order of time. One that is neither raw nor of format 1 stays as it is."""
    has_report = any(entry.ata and not entry.ata.choice.guessed for entry in entries)
    if has_report and not any(entry.is_legacy for entry in entries):
        pin = pin._replace(legacy=None)  # every report has been imported again
    pin = pin.restarted()
    findings = pin.findings
    for entry in entries:
        if entry.ata:
            findings = findings.after(entry.reading, entry.ata)
    pin = pin._replace(findings=findings)
    choice = pin.choice
    witnesses = [
        format_1.RawReading(figures(e.reading, e.ata, choice), e.ata) for e in entries if e.ata
    ]
    old = [entry.reading for entry in entries if entry.is_legacy]
    corrected = format_1.corrected(old, pin.legacy or choice, choice, witnesses)
    readings, raw = [], iter(witnesses)
    for entry in entries:
        reading = entry.reading
        if entry.ata or entry.is_legacy:
            worked_out = next(raw).reading if entry.ata else next(corrected)
            pin, reading = pin.continued(worked_out, choice)
        readings.append(reading)
    return Replayed(pin, readings)
