"""Which folders under a door's own can hold its recs."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fenris.core.file_names import original_name
from fenris.core.text import word

NO_RECS = frozenset({"template", "templates", "node_modules"})
# Backlog.md gives ids to these too, and gives an archived task's id to the next new one.
NO_RECS_IN_BACKLOG = frozenset({"archive", "docs", "drafts", "milestones"})

# Notepad adds .txt to a name that it is given.
SUFFIXES = (".md", ".markdown", ".md.txt")

TEMPLATE = re.compile(r"(?:adr-template.*|(?:\d+-|_)?template)\.(?:md|markdown)")


class FolderListing(NamedTuple):
    folder: str
    files: list[str]  # the markdown ones
    subfolders: list[str]
    error: OSError | None = None


def is_markdown(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def stem(path: str) -> str:
    """Return a file's name without its ending. A conflict copy has its original's."""
    name = original_name(os.path.basename(path))
    return next((name[: -len(end)] for end in SUFFIXES if name.lower().endswith(end)), name)


def leads_nowhere(path: str | os.PathLike[str]) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def listing(folder: str, most_entries: int | None = None) -> FolderListing:
    """Links to folders are not followed: one may lead back, or to a whole disk."""
    files, subfolders = [], []
    try:
        with os.scandir(folder) as entries:
            for entry in islice(entries, most_entries):
                name = entry.name.lower()
                if name.startswith("."):
                    continue
                if name.endswith(SUFFIXES):
                    if not TEMPLATE.fullmatch(name):
                        files.append(entry.path)
                elif entry.is_dir(follow_symlinks=False) and _may_hold_recs(folder, name):
                    subfolders.append(entry.path)
    except FileNotFoundError as error:
        if os.path.islink(folder):
            return FolderListing(folder, [], [], error)
    except OSError as error:
        return FolderListing(folder, [], [], error)
    return FolderListing(folder, files, sorted(subfolders))


def below(
    top: FolderListing, taken: Collection[Path], most_entries: int | None = None
) -> Iterator[FolderListing]:
    """The nearest first. `taken` are folders that have another use."""
    passed_over = set(map(str, taken))
    waiting = deque(top.subfolders)
    while waiting:
        if (folder := waiting.popleft()) not in passed_over:
            found = listing(folder, most_entries)
            waiting += found.subfolders
            yield found


def _may_hold_recs(parent: str, name: str) -> bool:
    in_backlog = word(os.path.basename(parent)) == "backlog"
    return word(name) not in NO_RECS and not (in_backlog and name in NO_RECS_IN_BACKLOG)
