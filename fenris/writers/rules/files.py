"""Which of the files that changed are named for a program."""

from collections import Counter
from collections.abc import Iterable
from posixpath import dirname, join

from fenris.writers.rules.tick import File

FILES_A_FOLDER = 4
FILES_A_TICK = 8


def folder_of(path: str) -> str:
    """With the slash at its end."""
    return join(dirname(path), "")


def named(held: Iterable[File], likely: Iterable[File]) -> tuple[File, ...]:
    """The surest first, each once."""
    files: dict[str, File] = {}
    for file in (*collapsed(held), *collapsed(likely)):
        files.setdefault(file.path, file)
    return tuple(files.values())[:FILES_A_TICK]


def collapsed(files: Iterable[File]) -> list[File]:
    """Many names in one folder say less than the folder's own."""
    distinct = dict.fromkeys(files)
    counts = Counter(folder_of(file.path) for file in distinct)
    shown = []
    for file in distinct:
        folder = folder_of(file.path)
        shown.append(File(folder, file.likely) if counts[folder] > FILES_A_FOLDER else file)
    return list(dict.fromkeys(shown))
