"""What a file's name shows: its format, and whether it is a typo or a sync tool's copy."""

import re
from pathlib import Path

from fenris.core.lookup import is_typo
from fenris.core.text import printable, word

# In a shorter name, one changed letter makes another word: `traces` is no typo for `trades`.
SHORTEST_WITH_A_WRONG_LETTER = 7


_COPY_MARK = re.compile(r"^copy_of_|(_copy)?(_\d{1,2})?$")
# What each tool adds to the name of a file that was changed in two places.
CONFLICT_MARKS = (
    r" \([^()]*(?:conflicted copy|case conflict|sync conflict)[^()]*\)",  # Dropbox, Nextcloud
    r"\.sync-conflict-\d{8}-\d{6}(?:-[a-z0-9]{7})?",  # Syncthing
    r"_conflict-\d{8}-\d{6}",  # ownCloud
    r" \((?:SFConflict |# Edit conflict |conflict_on_)[^()]*\)",  # Seafile, Proton Drive, Unison
    r" [(\[]conflicted(?: \d+)?[)\]]",  # pCloud
    r"_[^_]+_[a-z]{3}-\d\d-\d{4,6}-\d{4}_\w*conflict(?:_\d+)?",  # Synology Drive
    r"\.conflict\d*(?=\.|$)",  # Resilio Sync, rclone
    r"(?-i:-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8})(?:-\d+)?(?=\.|$)",  # OneDrive, by the PC's name
)
_CONFLICT_MARK = re.compile("|".join(CONFLICT_MARKS), re.IGNORECASE)


PLAIN = (".csv", ".tsv", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GZIPPED = tuple(f"{suffix}.gz" for suffix in (*PLAIN, ".json"))
# Of files that share a stem, these come last: they are often copies of the plain one.
SECONDARY = (".json", *GZIPPED, *WORKBOOKS)
SUFFIXES = (*PLAIN, *SECONDARY)
# People keep tables in these formats, which Fenris can't read. Some are endings that editors add.
UNREAD = (
    *(".txt", ".numbers", ".gsheet", ".parquet", ".feather", ".npy", ".npz", ".pkl", ".xml"),
    *(".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".cvs"),
)


def original_name(name: str) -> str:
    """Return the name of the file that this is a sync tool's conflict copy of, else itself."""
    return _CONFLICT_MARK.sub("", name)


def is_conflict_copy(name: str) -> bool:
    return _CONFLICT_MARK.search(name) is not None


def about_conflict_copy(original: str) -> str:
    """Return the message that explains why a conflict copy is not read."""
    remedy = "move what it adds into that, then remove it"
    return f"a sync tool's conflict copy of {printable(original)}, and not read; {remedy}"


def split_name(name: str) -> tuple[str, str]:
    """Split `Trades (1).csv.txt` into `trades_1` and `.csv.txt`."""
    stem, dot, endings = name.lower().partition(".")
    return word(stem), (dot + endings).strip()


def stem_of(name: str) -> str:
    """Return `ssd` for both `ssd.csv` and `ssd.csv.gz`."""
    stem = Path(name).stem
    return Path(stem).stem if name.lower().endswith(GZIPPED) else stem


def is_secondary(path: Path) -> bool:
    """Whether the file yields to a plain-text table with the same stem."""
    return path.name.lower().endswith(SECONDARY)


def is_typo_for(stem: str, wanted: str) -> bool:
    """Whether a file's stem is the wanted one, apart from a typo or the mark of a copy."""
    stem = _COPY_MARK.sub("", stem)
    if stem[:1] != wanted[:1]:
        return False
    if len(stem) == len(wanted) < SHORTEST_WITH_A_WRONG_LETTER:
        return sorted(stem) == sorted(wanted)
    return is_typo(stem, wanted) or sorted(stem) == sorted(wanted)
