"""Each door's vectors, and how far their subject has moved."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from fenris.core.context import Context
from fenris.core.problems import BadInput
from fenris.core.result import Result, combined
from fenris.core.times import DAY, seconds
from fenris.databases.table_format import TableFormat
from fenris.databases.table_reader import read_file
from fenris.drift.detectors.detector import SLOW_SLIDE, StoredCorpora
from fenris.drift.rules.embedding import EARLIER_DAYS, RECENT_DAYS, Chunks, CorpusShift, shift
from fenris.drift.tables import vectors
from fenris.recs.doors import DoorSpec

# Vectors too old to matter are dropped as a file is read, by a limit that moves this often.
VECTOR_LIMIT_STEP = 14 * DAY


def read_shifts(
    context: Context, doors: Sequence[DoorSpec], files: Mapping[str, list[Path]]
) -> Result[dict[str, CorpusShift]]:
    """Each of the doors has a corpus, or is among the `files`."""
    oldest = seconds(context.now) - (RECENT_DAYS + EARLIER_DAYS) * DAY
    since = oldest - oldest % VECTOR_LIMIT_STEP
    chunks: dict[str, Result[Chunks]] = {}
    for door in doors:
        name = door.name
        if door.settings.corpus:
            load = partial(_embedded, context, name, since)
            chunks[name] = context.memoized(("chunks", name), (context[StoredCorpora], since), load)
        else:
            chunks[name] = _supplied(context, files[name], since)
    shifts = {door: _shift(context, door, found.value) for door, found in chunks.items()}
    return combined(shifts, chunks.values())


def _supplied(context: Context, paths: list[Path], since: int) -> Result[Chunks]:
    table = TableFormat("embeddings", vectors.COLUMNS, partial(vectors.supplied, since=since))
    return read_file(context, table, paths, depends_on=since)


def _embedded(context: Context, door: str, since: int) -> Result[Chunks]:
    try:
        with context.workspace.state.reading(tolerant=True) as db:
            return Result(vectors.embedded(db, door, since))
    except BadInput:
        return Result(vectors.packed(()))  # the Report lists that problem already


def _shift(context: Context, door: str, chunks: Chunks) -> CorpusShift:
    measure = partial(shift, chunks, context.now.timestamp())
    return context.memoized(("shift", door), (chunks,), measure, lambda _: context.now + SLOW_SLIDE)
