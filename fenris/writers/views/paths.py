"""Paths as people write them, made to fit."""

import os
from collections.abc import Sequence

from rich.cells import cell_len

from fenris.core.text import one_line
from fenris.ui.layout import cut
from fenris.writers.rules.tick import File


def short_path(path: str, width: int | None = None) -> str:
    """With `~` for the home folder. To fit, it loses its middle first, and its name last."""
    home = os.path.expanduser("~").rstrip("/")
    if home and f"{path}/".startswith(f"{home}/"):
        path = "~" + path.removeprefix(home)
    path = one_line(path)
    if width is None or cell_len(path) <= width:
        return path
    slash = "/" if path.endswith("/") else ""
    *folders, name = path.rstrip("/").split("/")
    for kept in reversed(range(2, len(folders))):
        shorter = "/".join([*folders[:kept], "…", name]) + slash
        if cell_len(shorter) <= width:
            return shorter
    return cut(f"…/{name}{slash}" if folders else path, width)


def remark(file: File) -> str:
    if file.deleted:
        return " (deleted)"
    return " (likely)" if file.likely else ""


def file_list(files: Sequence[File], width: int) -> str:
    """The first in full, then as many as fit: by name alone where they share its folder."""
    first, *others = files
    text = short_path(first.path, width - len(remark(first))) + remark(first)
    for file in others:
        folder, name = os.path.split(file.path)
        is_beside = name and folder == os.path.dirname(first.path)
        more = f", {one_line(name) if is_beside else short_path(file.path)}{remark(file)}"
        if cell_len(text + more) > width:
            break
        text += more
    return text
