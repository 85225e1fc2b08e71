"""The files in the doors' folders that are not recs, each with the reason, for `doctor`."""

import os
from collections.abc import Iterator

from fenris.core.decoding import read_text
from fenris.core.figures import KB
from fenris.core.problems import BadInput
from fenris.core.workspace import Workspace
from fenris.recs.doors import door_specs, taken_folders
from fenris.recs.markdown import fences
from fenris.recs.section import RecsSection
from fenris.recs.store.walk import FileReason, FolderListing, is_markdown, listing, walk

INSPECTED_SIZE = 256 * KB
TEXT_SUFFIXES = ("", ".txt", ".text", ".mdx", ".mdown", ".mkd", ".yaml", ".yml")

PassedOver = dict[FileReason, list[str]]  # paths within the door; a folder's ends in a slash


def passed_over(workspace: Workspace, section: RecsSection) -> dict[str, PassedOver]:
    """Return, by door and by reason, whatever its folders hold besides its recs."""
    specs = door_specs(workspace, section.settings)
    taken = taken_folders(workspace, section.settings, specs)
    recs = {rec.path for door in section.doors for rec in door.recorded if rec.path}
    used = recs | set(map(str, taken))
    faulty = {problem.file for problem in section.problems}
    doors: dict[str, PassedOver] = {}
    for spec in specs:
        for folder in spec.folders:
            listings = walk(listing(str(folder)), taken, deep=bool(spec.settings.subfolders))
            for path, by_name in _unused_entries(listings, used):
                reason = FileReason.PROBLEM if path in faulty else _inspected(path, by_name)
                # Of the workspace's own folder, only the markdown belongs to the inbox.
                if folder != workspace.root or is_markdown(path) or reason is FileReason.MISNAMED:
                    name = os.path.relpath(path, folder) + ("/" if os.path.isdir(path) else "")
                    doors.setdefault(spec.name, {}).setdefault(reason, []).append(name)
    return doors


def _unused_entries(
    listings: list[FolderListing], used: set[str]
) -> Iterator[tuple[str, FileReason]]:
    """Yield each entry that is neither used nor walked, with the reason that its name gives."""
    walked = {each.folder for each in listings if not each.error}
    for each in listings:
        reasons = dict.fromkeys(each.files, FileReason.NOTE) | each.ignored
        reasons |= dict.fromkeys(each.subfolders, FileReason.SUBFOLDER)
        for path in sorted(reasons.keys() - used - walked):
            yield path, reasons[path]


def _inspected(path: str, by_name: FileReason) -> FileReason:
    """Return a more exact reason than the name gives, by looking at the entry itself."""
    if by_name is FileReason.HIDDEN:
        return by_name
    if by_name is FileReason.SUBFOLDER:
        return by_name if os.access(path, os.R_OK | os.X_OK) else FileReason.CLOSED_FOLDER
    if os.path.isdir(path):
        return FileReason.LINKED_FOLDER if os.path.islink(path) else FileReason.SET_ASIDE
    if by_name is FileReason.NOTE and _shows_a_rec(path):
        return FileReason.EXAMPLE
    is_text = os.path.splitext(path.lower())[1] in TEXT_SUFFIXES
    if by_name is FileReason.ATTACHMENT and is_text and _shows_a_rec(path):
        return FileReason.MISNAMED
    return by_name


def _shows_a_rec(path: str) -> bool:
    try:
        return fences.is_rec(read_text(path, INSPECTED_SIZE))
    except BadInput:
        return False
