"""Embedding the new text of each door's corpus."""

import zlib
from itertools import islice
from pathlib import Path

from fenris.core import notices
from fenris.core.decoding import stamp, unreadable
from fenris.core.extras import is_installed
from fenris.core.figures import count
from fenris.core.problems import BadInput
from fenris.core.settings import resolve
from fenris.core.state.database import recall, remember
from fenris.core.text import printable
from fenris.engine.sync import SAMPLE_EVERY, SyncRun, SyncStep

CHUNKS_A_COMMIT = 100


def embed(run: SyncRun) -> None:
    settings, root = run.reader.settings().settings, run.workspace.root
    local = resolve(settings.drift.model, root)
    is_local = local.is_dir() or settings.drift.model.startswith(("/", ".", "~"))
    model = str(local) if is_local else settings.drift.model
    folders = {name: resolve(d.corpus, root) for name, d in settings.doors.items() if d.corpus}
    for name, folder in folders.items():
        # A missing folder or extra is among the Report's problems.
        if folder.is_dir() and is_installed("embed") and not run.dry_run:
            with run.despite_failure():
                _embed(run, name, folder, model)


def _embed(run: SyncRun, door: str, folder: Path, model: str) -> None:
    from fenris.drift import corpus_text
    from fenris.drift.tables import vectors

    state, errors = run.workspace.state, list[OSError]()
    paths = corpus_text.files(folder, errors.append)
    unread = {ascii(e.filename): printable(str(unreadable(e).within(e.filename))) for e in errors}
    stamps = ((path, stamp(path)) for path in paths)
    fingerprint = zlib.crc32(ascii([model, *stamps, *unread]).encode())
    with state.writing() as db:
        corpora = recall(db, "corpora") or {}
        if corpora.get(door) == fingerprint:
            return
        known = vectors.known(db, door)
    chunks: dict[str, corpus_text.Chunk] = {}
    for path in paths:
        try:
            chunks |= {chunk.digest: chunk for chunk in corpus_text.chunks(path, folder, model)}
        except BadInput as error:
            unread[ascii(path)] = printable(str(error.within(path)))
    new = [chunk for digest, chunk in chunks.items() if digest not in known]
    # What is added to a file that was embedded before dates from that edit, not from the file.
    grown = {file for digest, file in known.items() if digest in chunks}
    made = corpus_text.embed([chunk.text for chunk in new], model) if new else []
    pairs = iter(run.progress(f"embedding {door}", len(new), zip(made, new, strict=True)))
    while batch := list(islice(pairs, CHUNKS_A_COMMIT)):
        with state.writing() as db:
            for vector, chunk in batch:
                at = chunk.modified if chunk.file in grown else chunk.written
                vectors.add(db, door, chunk.digest, chunk.file, at, vector)
    with state.writing() as db:
        vectors.remove(db, door, known.keys() - chunks.keys())
        notices.put_all(db, f"corpus {door}", unread)
        remember(db, "corpora", corpora | {door: fingerprint})
    run.note_change(f"{door}: embedded {count(len(new), 'new chunk')}" if new else None)


STEPS = (SyncStep("embed", embed, SAMPLE_EVERY),)
