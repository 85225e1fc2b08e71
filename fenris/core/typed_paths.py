"""Paths as people type them, paste them, or drop them on a terminal."""

import glob
import os
import shlex
from pathlib import Path

from fenris.core.problems import BadInput


def typed_paths(text: str) -> list[Path]:
    """The files that exist under these names, with `~` and wildcards as in a shell."""
    if not text.strip():
        raise BadInput("give the path of a file")
    # One path needs no quotes, whatever it holds.
    if found := _files(text.strip()):
        return found
    try:
        names = shlex.split(text)
    except ValueError:
        names = [text]
    paths: list[Path] = []
    for name in names:
        if not (found := _files(name)):
            raise BadInput(f"there is no file {os.path.abspath(os.path.expanduser(name))}")
        paths += found
    return list(dict.fromkeys(paths))


def _files(name: str) -> list[Path]:
    name = os.path.expanduser(name)
    matches = [name] if os.path.isfile(name) else sorted(glob.glob(name))
    return [Path(match).absolute() for match in matches if os.path.isfile(match)]
