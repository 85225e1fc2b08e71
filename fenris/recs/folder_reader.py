"""The files in a door's folders."""

import contextlib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from fenris.core.conditions import door_subject
from fenris.core.context import Context
from fenris.core.decoding import stamp
from fenris.core.problems import FenrisError
from fenris.core.result import Result, problem_in
from fenris.core.text import printable
from fenris.recs.doors import INBOX, DoorSpec
from fenris.recs.rules.rec import Rec
from fenris.recs.rules.remembered import LastWrite
from fenris.recs.store import subfolders
from fenris.recs.store.folder import SAMPLED_FOLDERS, ParsedRecFile, Scanner

FILES_WORTH_CACHING = 25

Files = dict[str, ParsedRecFile]


def read_folder(
    context: Context, spec: DoorSpec, folder: Path, taken: Collection[Path]
) -> Result[Files]:
    own, top = spec.settings, subfolders.listing(str(folder))
    scanner = Scanner(top, spec.name, own.statuses, taken)
    key = f"{spec.name} in {folder} with {own.statuses}"
    files = _updated(context, key, partial(scanner.scan, deep=bool(own.subfolders)))
    if top.error:
        return Result(files, unreadable=(door_subject(spec.name),))
    if own.subfolders is None and top.subfolders:
        sample = _updated(context, f"a sample of {key}", scanner.sample)
        if unread := next((file.rec for file in sample.values() if file.rec), None):
            return Result(files, notices=(_unread_notice(unread),))
    return Result(files)


def miscased_recs(context: Context, taken: Collection[Path]) -> dict[Path, Result[None]]:
    """A `Recs` folder, which worked on a Mac and is another folder here."""
    workspace, inbox = context.workspace, context.settings.doors.get(INBOX)
    if inbox and inbox.subfolders is not None:
        return {}
    found = {}
    for folder in (workspace.root / "Recs", workspace.root / "RECS"):
        if not os.path.isdir(folder) or folder in taken:
            continue
        if os.path.isdir(workspace.recs) and folder.samefile(workspace.recs):
            continue
        top = subfolders.listing(str(folder))
        nearest = islice(subfolders.below(top, taken), SAMPLED_FOLDERS)
        if top.files or any(each.files for each in nearest):
            cause = "not read, since only recs in lower case holds doors"
            found[folder] = problem_in(folder, f"{cause}; rename it, or move its content there")
    return found


def last_writes(context: Context, door: str, scans: Sequence[Files]) -> Mapping[str, LastWrite]:
    """Return what Fenris last wrote to the door's recs, if some file may have lost that."""
    state = context.workspace.state

    def load() -> Mapping[str, LastWrite]:
        if any(file.rec and file.rec.tool_status for scan in scans for file in scan.values()):
            from fenris.recs.store import journal

            # A state database that can't be read is among the Report's problems.
            with contextlib.suppress(FenrisError), state.reading(tolerant=True) as db:
                return journal.last_writes(db, door)
        return {}

    # An undo may change the journal alone.
    return context.memoized(("last writes", door), (scans, stamp(state.path)), load)


def _updated(
    context: Context, key: str, read: Callable[[Mapping[str, ParsedRecFile]], Files]
) -> Files:
    def advance(old: Files | None) -> tuple[Files, int]:
        known = old or {}
        new = read(known)
        if new == known:
            return known, 0
        return new, sum(parsed is not known.get(path) for path, parsed in new.items())

    return context.memo.incremental(key, advance, FILES_WORTH_CACHING)


def _unread_notice(rec: Rec) -> str:
    remedy = f"set doors.{rec.door}.subfolders = true in fenris.toml, or false to leave them"
    return f"{rec.door}: recs in {printable(rec.subfolder)}/ are not read; {remedy}"
