"""A sample in words, for `fenris collect` and `fenris doctor`."""

from collections.abc import Iterator

from fenris.core.figures import size
from fenris.drives.rules.health import worn
from fenris.drives.sample import Sample
from fenris.ui.document import Line, line, muted, strong


def sample_lines(sample: Sample) -> Iterator[Line]:
    reading = sample.reading
    known = []
    if reading.counter:
        known.append(f"{size(reading.counter)} written")
    elif reading.boot:
        known.append(f"{size(reading.boot_bytes)} written since boot")
    if used := worn(reading.percent_used, sample.firmware):
        known.append(f"{used.text} used")
    known = known or ["a hard disk" if sample.spins else "no count of writes"]
    if reading.temperature is not None:
        known.append(f"{reading.temperature} °C")
    if reading.health.failing:
        known.append("its own self-assessment is FAILED")
    name, said = f"{sample.path} {sample.model or ''}", ", ".join(known)
    yield line(strong(name), f": {said}", muted(f", from {sample.source}"))
    if sample.advice and not reading.counter:
        yield line(muted(f"  no lifetime total: {sample.advice}"), hang=2)
