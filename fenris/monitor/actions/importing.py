"""Loading history that people already have, in one transaction."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fenris.monitor.actions.filing import Filer, filing
from fenris.monitor.actions.round import Progress, no_progress
from fenris.monitor.workspace import Workspace
from fenris.sources import history_files
from fenris.sources.history_files import Options
from fenris.sources.sample import Sample
from fenris.store import readings
from fenris.values.problems import BadInput
from fenris.values.times import DAY

NO_UNIT = (
    "smartd logs SATA attributes with no unit; import a `smartctl -x` report of this drive too, "
    "or give the size of one count of attribute 241 with --unit, like 512 or 32MiB"
)
NO_SERIAL = "no serial, so filed by model and folder; --serial joins it to a known drive"


@dataclass
class Imported:
    imported: int = 0
    duplicates: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by file
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # files, by note
    gained: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # days, by drive


def import_history(
    workspace: Workspace, paths: Sequence[Path], options: Options, progress: Progress = no_progress
) -> Imported:
    result = Imported()
    found = list(dict.fromkeys(file for path in paths for file in _files(path)))
    samples = [
        (str(file), sample)
        for file in progress("reading", len(found), found)
        for sample in _read(file, options, result)
    ]
    # Full reports go first: they say in what units a drive's attribute logs count.
    samples.sort(key=lambda each: (_is_bare(each[1]), not each[1].model, each[1].reading.at))
    if samples:
        with workspace.state.writing() as db, filing(db) as filer:
            known = {record.number or 0 for _, s in samples if (record := filer.known(s))}
            _file(filer, samples, readings.times(db, known), result)
    return result


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        # A folder that can't be listed is given as a file, so that it is skipped with its reason.
        yield from (Path(parent, n) for n in folders if not os.access(Path(parent, n), os.R_OK))


def _read(file: Path, options: Options, result: Imported) -> list[Sample]:
    note = partial(_note, result, str(file))
    try:
        samples = history_files.read(file, options, note)
    except BadInput as error:
        result.skipped[str(file)] = str(error)
        return []
    if not all(sample.key for sample in samples):
        note(NO_SERIAL)
    # A drive with no identity has only its place, and a report's place is its folder.
    folder = os.fsencode(file.resolve().parent).decode(errors="replace")
    return [s._replace(path=f"{folder} {s.path or ''} {s.model or ''}".strip()) for s in samples]


def _note(result: Imported, file: str, text: str) -> None:
    if file not in result.notes[text][-1:]:
        result.notes[text].append(file)


def _is_bare(sample: Sample) -> bool:
    return sample.ata is not None and sample.advice is None and sample.reading.counter is None


def _file(
    filer: Filer, samples: list[tuple[str, Sample]], seen: set[tuple[int, int]], result: Imported
) -> None:
    useful, useless = set(), {}
    for file, sample in samples:
        reading, record = filer.reading(sample), filer.known(sample)
        if reading.counter is None and (reading.percent_used is None or _is_bare(sample)):
            useless[file] = NO_UNIT if _is_bare(sample) else sample.advice or "it counts no writes"
            continue
        useful.add(file)
        if record and (record.number, reading.at) in seen:
            result.duplicates += 1
            continue
        record = filer.file(sample)
        seen.add((record.number or 0, reading.at))
        result.imported += 1
        result.gained[record.id].add(reading.at // DAY)
    result.skipped |= {file: reason for file, reason in useless.items() if file not in useful}
