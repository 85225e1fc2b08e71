"""Files of drive history, recognised by their content."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fenris.core.decoding import read_bytes
from fenris.core.figures import count
from fenris.core.problems import BadInput
from fenris.drives.importers import backblaze, crystal_folder, readings_table
from fenris.drives.importers.document import Document, Found, Options
from fenris.drives.importers.known_formats import FORMATS, MAKE_A_REPORT, Format
from fenris.drives.rules.identity import can_be_one_drive, letters
from fenris.drives.rules.masks import is_unnamed
from fenris.drives.sample import NoReading, Note, Sample
from fenris.tables.files import TABLE_LIMIT, unpacked

UNRECOGNISED = (
    "not a smartctl report, nor other drive data that Fenris knows, "
    f"such as a table with time, serial and total_bytes; {MAKE_A_REPORT}"
)
ANOTHER_DRIVE = (
    "it holds more than one drive with no serial, so --serial went to the first alone; "
    "to name the others, import each from a file of its own"
)


def read(path: Path, options: Options, note: Note) -> list[Sample]:
    """The file's samples. If it has none, BadInput says why."""
    if crystal_folder.is_folder(path):
        return crystal_folder.samples(path, options, note)
    if os.path.exists(path) and path.is_fifo():
        raise BadInput("a pipe; send it to `fenris import -` instead")
    return samples_of(Document(path.name, read_bytes(path, TABLE_LIMIT), options, note))


def samples_of(document: Document) -> list[Sample]:
    document = _unpacked(document)
    formats = _formats_in(document)
    found = [each for format_ in formats for each in _found(format_, document)]
    samples = [each for each in found if isinstance(each, Sample)]
    reasons = Counter(str(each) for each in found if isinstance(each, BadInput))
    if not samples:
        raise NoReading(next(iter(reasons), UNRECOGNISED))
    for reason, times in reasons.items():
        document.note(f"{count(times, 'report' if formats[0].mixes else 'row')} left out: {reason}")
    if not document.options.serial:
        return samples
    return list(_with_serial(samples, document, may_be_several=formats[0].mixes))


def _unpacked(document: Document) -> Document:
    def fits(text: str) -> bool:
        sheet = replace(document, data=text.encode())
        return readings_table.is_table(sheet) or backblaze.is_table(sheet)

    data, notices = unpacked(Path(document.name), document.data, fits)
    for notice in notices:
        document.note(notice)
    return replace(document, name=document.name.removesuffix(".gz"), data=data)


def _formats_in(document: Document) -> list[Format]:
    if not document.data.strip():
        raise NoReading("it is empty")
    first = next((each for each in FORMATS if each.recognises(document)), None)
    if first is None:
        raise NoReading(UNRECOGNISED)
    if not first.mixes:
        return [first]
    return [each for each in FORMATS if each is first or (each.mixes and each.recognises(document))]


def _found(format_: Format, document: Document) -> list[Found]:
    if format_.reader is None:
        raise NoReading(f"{format_.name}, which Fenris does not read; {format_.instead}")
    return list(format_.reader(document))


def _with_serial(
    samples: list[Sample], document: Document, *, may_be_several: bool
) -> Iterator[Sample]:
    """`--serial` names one drive, so it must not make one of two."""
    previous = None
    for sample in samples:
        if not is_unnamed(sample.serial):
            yield sample
        elif may_be_several and previous and not _is_same_drive(previous, sample):
            document.note(ANOTHER_DRIVE)
            yield sample
        else:
            previous = sample
            yield sample._replace(serial=document.options.serial)


def _is_same_drive(one: Sample, other: Sample) -> bool:
    models_differ = one.model and other.model and letters(one.model) != letters(other.model)
    return not models_differ and can_be_one_drive(one.reading, other.reading)
