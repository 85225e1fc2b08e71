"""What a door's folder holds besides recs, and why each is none. Only `doctor` asks."""

import os
from collections.abc import Collection, Iterator
from enum import Enum
from pathlib import Path

from fenris.core.decoding import read_text
from fenris.core.figures import KB
from fenris.core.problems import BadInput
from fenris.recs.markdown import fences
from fenris.recs.store.subfolders import TEMPLATE, below, is_markdown, listing

LOOKED_INTO = 256 * KB
TEXT_SUFFIXES = ("", ".txt", ".text", ".mdx", ".mdown", ".mkd", ".yaml", ".yml")


class FileReason(Enum):
    """Those that may hide a rec come first."""

    PROBLEM = "problem"
    MISNAMED = "misnamed"
    EXAMPLE = "example"
    CLOSED_FOLDER = "closed folder"
    LINKED_FOLDER = "linked folder"
    SUBFOLDER = "subfolder"
    SET_ASIDE = "set aside"
    NOTE = "note"
    ATTACHMENT = "attachment"
    HIDDEN = "hidden"


def others_in(
    top: Path, used: Collection[str], faulty: Collection[str], taken: Collection[Path], deep: bool
) -> Iterator[tuple[FileReason, str]]:
    """Each path but those that are `used` as recs, and the folders that are read."""
    first = listing(str(top))
    listings = [first, *below(first, taken)] if deep else [first]
    accounted = {*used, *map(str, taken), *(each.folder for each in listings if not each.error)}
    for each in listings:
        for entry in [] if each.error else _entries(each.folder):
            if entry.path in accounted:
                continue
            if entry.path in faulty:
                yield FileReason.PROBLEM, entry.path
            else:
                yield _reason(entry, each.subfolders), entry.path


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _reason(entry: os.DirEntry[str], subfolders: Collection[str]) -> FileReason:
    name = entry.name.lower()
    if name.startswith("."):
        return FileReason.HIDDEN
    if entry.path in subfolders:
        return (
            FileReason.SUBFOLDER
            if os.access(entry, os.R_OK | os.X_OK)
            else FileReason.CLOSED_FOLDER
        )
    if os.path.isdir(entry):
        return FileReason.LINKED_FOLDER if entry.is_symlink() else FileReason.SET_ASIDE
    if TEMPLATE.fullmatch(name):
        return FileReason.SET_ASIDE
    if is_markdown(name):
        return FileReason.EXAMPLE if _shows_a_rec(entry.path) else FileReason.NOTE
    is_text = os.path.splitext(name)[1] in TEXT_SUFFIXES
    return FileReason.MISNAMED if is_text and _shows_a_rec(entry.path) else FileReason.ATTACHMENT


def _shows_a_rec(path: str) -> bool:
    try:
        return fences.is_rec(read_text(path, LOOKED_INTO))
    except BadInput:
        return False
