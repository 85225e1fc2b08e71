"""A folder of notes as dated chunks of text, and their vectors."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fenris.core.decoding import read_text
from fenris.core.problems import BadInput, FenrisError
from fenris.core.times import seconds
from fenris.recs.markdown import frontmatter
from fenris.recs.rules.rec import REC_LIMIT
from fenris.recs.store.fields import Fields
from fenris.recs.store.file import date_in
from fenris.tables import cells

SUFFIXES = (".md", ".markdown", ".txt", ".rst", ".org")
FEWEST_WORDS = 20
MOST_WORDS = 150  # the model reads 256 tokens


class Chunk(NamedTuple):
    digest: str
    file: str
    written: int  # the date that its file gives itself, else the file's modification time
    modified: int
    text: str


def files(folder: Path, on_error: Callable[[OSError], None]) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.lower().endswith(SUFFIXES) and n[0] != "."]
    return sorted(found)


def chunks(path: Path, folder: Path, model: str) -> list[Chunk]:
    text = read_text(path, REC_LIMIT)
    try:
        parsed = frontmatter.parse(text)
    except BadInput:
        parsed = None  # its words still say what it is about
    dated = Fields(parsed.values if parsed else {}).get(cells.time, "created_at", "date")
    dated = dated or date_in(path.stem)
    modified = int(path.stat().st_mtime)
    name, written = ascii(str(path.relative_to(folder))), seconds(dated) if dated else modified
    found = []
    for piece in split(parsed.body if parsed else text):
        digest = hashlib.blake2b(f"{model}\n{piece}".encode(errors="replace"), digest_size=12)
        found.append(Chunk(digest.hexdigest(), name, written, modified, piece))
    return found


def split(text: str) -> Iterator[str]:
    """By paragraph, so that adding to a note leaves its earlier chunks as they were."""
    words: list[str] = []
    for paragraph in re.split(r"\n\s*\n", text.encode(errors="ignore").decode()):
        words += paragraph.split()
        if len(words) >= FEWEST_WORDS:
            for start in range(0, len(words), MOST_WORDS):
                yield " ".join(words[start : start + MOST_WORDS])
            words = []
    if words:
        yield " ".join(words)


def embed(texts: Sequence[str], model: str) -> Iterator[list[float]]:
    """In a process of its own, so that the monitor never holds the model in memory."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(json.dumps(texts).encode())
        given.seek(0)
        command = [sys.executable, "-P", "-m", "fenris.drift.embedder", model]
        with subprocess.Popen(
            command, stdin=given, stdout=subprocess.PIPE, stderr=complaints
        ) as child:
            yield from map(json.loads, child.stdout or ())
        if child.returncode:
            complaints.seek(0)
            lines = complaints.read().decode(errors="replace").splitlines()
            cause = lines[-1] if lines else "it was stopped"
            remedy = "check the network, or set drift.model to a folder that holds the model"
            raise FenrisError(f"can't embed with {model}: {cause}; {remedy}")
