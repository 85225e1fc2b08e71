"""A door's recs: its files, and for a database door what file and row come to together."""

import os
from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from fenris.core.context import Context
from fenris.core.extras import install_line, is_installed
from fenris.core.figures import count
from fenris.core.result import Result, combined
from fenris.core.settings import resolve
from fenris.core.workspace import DoorSpec
from fenris.databases.results import DatabaseResult, DoorRows
from fenris.drives.section import Pairing, door_subject
from fenris.recs.folder_reader import last_writes, miscased_recs, read_folder
from fenris.recs.rules.as_of import recs_as_of
from fenris.recs.rules.rec import Rec
from fenris.recs.rules.remembered import remembered
from fenris.recs.store import folder as rec_folder
from fenris.recs.store.folder import ParsedRecFile

# Windows of recs slide all the time. A snooze's end is kept to the second; the rest is this late.
SLIDE = timedelta(minutes=5)


class DoorRecs(NamedTuple):
    spec: DoorSpec
    recs: tuple[Rec, ...]  # as of `--now`
    recorded: tuple[Rec, ...]
    pairing: Pairing | None = None


def read_recs(context: Context) -> Result[list[DoorRecs]]:
    specs = context.workspace.doors(context.settings)
    taken = context.workspace.taken_folders(context.settings, specs)
    miscased = miscased_recs(context, taken)
    doors = [_read_door(context, spec, {*taken, *miscased}) for spec in specs]
    return combined([door.value for door in doors], [*doors, *miscased.values()])


def _read_door(context: Context, spec: DoorSpec, taken: set[Path]) -> Result[DoorRecs]:
    folders = [read_folder(context, spec, folder, taken) for folder in spec.folders]
    scans = [folder.value for folder in folders]
    answer, agreed = context.answers.door(spec), context.stored.agreements.get(spec.name, {})
    as_of, written = context.workspace.as_of, last_writes(context, spec.name, scans)

    def build() -> Result[DoorRecs]:
        parsed = {path: file for scan in scans for path, file in scan.items()}
        files, problems = rec_folder.distinct(parsed)
        files = [remembered(rec, written.get(rec.id)) for rec in files]
        recorded, pairing = tuple(files), None
        if spec.settings.database:
            from fenris.recs.rows.pairing import joined, pairing_of

            pairing = pairing_of(files, answer, agreed)
            recorded = tuple(map(joined, pairing.pairs.values()))
            if pairing.rows:
                problems += pairing.rows.problems
        recs = recs_as_of(recorded, as_of) if as_of else recorded
        door = DoorRecs(spec, recs, recorded, pairing)
        return Result(door, tuple(problems), (*_encoding_notices(parsed), *_pairing_notices(door)))

    inputs = spec, scans, written, answer, agreed, as_of
    found = context.section(("recs", spec.name), inputs, build)
    return combined(found.value, [found, *folders, *_setting_faults(context, spec, answer)])


def _setting_faults(
    context: Context, spec: DoorSpec, answer: DatabaseResult[DoorRows]
) -> Iterator[Result[None]]:
    own, setting = spec.settings, f"doors.{spec.name}"
    missing = Result(None, unreadable=(door_subject(spec.name),))
    for key, path in (("path", own.path), ("corpus", own.corpus)):
        if path and not os.path.lexists(folder := resolve(path, context.workspace.root)):
            cause = f"there is no folder {folder}; make it, or correct the setting"
            yield context.bad_setting(f"{setting}.{key}: {cause}")
            yield missing
    if own.corpus and not is_installed("embed"):
        remedy = install_line("embed")
        yield context.bad_setting(f"{setting}.corpus needs the extra `embed`; {remedy}")
    if own.database and answer.value is None:
        yield context.database_error(answer, setting, "showing its files alone")
        yield missing


def _encoding_notices(files: Mapping[str, ParsedRecFile]) -> Iterator[str]:
    """One, however many files are not in UTF-8."""
    if notices := sorted(notice for file in files.values() for notice in file.notices):
        first, *others = notices
        yield f"{first} (and {count(len(others), 'more file')} of its door)" if others else first


def _pairing_notices(door: DoorRecs) -> Iterator[str]:
    name, pairing = door.spec.name, door.pairing
    if pairing and pairing.rows and pairing.rows.caveat:
        yield f"{name}: {pairing.rows.caveat}"
    if pairing is None or door.spec.settings.read_only:
        return
    if pairing.rows and not pairing.is_writable:
        cause = f"its rows span {pairing.rows.owners} owner_user_ids, so none is written"
        yield f"{name}: {cause}; add owner_user_id to `match`"
    if pairing.ahead:
        files = count(pairing.ahead, "file is ahead of its row", "files are ahead of their rows")
        yield f"{name}: {files}; `fenris sync --dry-run` lists, and `--push` sends"
