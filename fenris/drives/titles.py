"""Titles that tell each drive from the others: by host, then by serial."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fenris.drives.drive import Drive

SHORTEST_MARK = 4


def titled(drives: Sequence[Drive]) -> Iterator[Drive]:
    by_title: dict[str, list[Drive]] = defaultdict(list)
    for drive in drives:
        title = f"{drive.title} on {drive.host}" if drive.is_remote else drive.title
        by_title[title].append(drive._replace(title=title))
    for alike in by_title.values():
        yield from alike if len(alike) == 1 else _told_apart(alike)


def _told_apart(alike: Sequence[Drive]) -> Iterator[Drive]:
    labels = [_label(drive) for drive in alike]
    kept = _letters_that_differ(labels)
    for drive, label in zip(alike, labels, strict=True):
        mark = label if len(label) <= kept + 1 else f"…{label[-kept:]}"
        yield drive._replace(title=f"{drive.title} ({label})", mark=mark)


def _label(drive: Drive) -> str:
    return drive.serial if drive.serial and not drive.history.blank else drive.id


def _letters_that_differ(labels: Sequence[str]) -> int:
    """How many of their last letters it takes to tell them all apart."""
    longest = max(map(len, labels))
    for kept in range(SHORTEST_MARK, longest):
        if len({label[-kept:] for label in labels}) == len(labels):
            return kept
    return longest
