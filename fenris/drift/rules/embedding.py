"""Whether the text behind a door has changed its subject, measured on its embeddings."""

from array import array
from typing import NamedTuple

import numpy as np

from fenris.core.figures import decimal
from fenris.core.times import DAY
from fenris.drift.rules.states import Drift, stopped_on

RECENT_DAYS = 7
EARLIER_DAYS = 28
CHUNKS_NEEDED = 10
SHIFTED_ABOVE = 0.15
# Below this many chunks a side, one subject can read as shifted (docs/measurements.md).
RELIABLE_FROM_CHUNKS = 30
# Vectors that cancel leave rounding error, whose direction means nothing.
ZERO_MEAN_BELOW = 1e-12


class Chunks(NamedTuple):
    """The times and vectors of a door's chunks of text."""

    at: "array[float]"
    vectors: "array[float]"  # the vectors, which all have one length, laid end to end
    older_days: tuple[int, ...] = ()  # the days of the chunks that are too old to be kept


class CorpusShift(NamedTuple):
    """The numbers of recent and earlier chunks, and the distance between their subjects."""

    recent: int
    earlier: int
    distance: float | None
    stopped_on: int | None = None  # the day of the last chunk, once the corpus is silent

    @property
    def state(self) -> Drift:
        if self.distance is None:
            return Drift.INSUFFICIENT_DATA
        return Drift.SHIFTED if decimal(self.distance) > SHIFTED_ABOVE else Drift.STABLE

    @property
    def is_thin(self) -> bool:
        return min(self.recent, self.earlier) < RELIABLE_FROM_CHUNKS


def measure_shift(chunks: Chunks, now: float) -> CorpusShift:
    """Return the cosine distance between the mean vectors of recent and of earlier chunks."""
    times = np.asarray(chunks.at)
    age = (now - times) / DAY
    recent = (age >= 0) & (age < RECENT_DAYS)
    earlier = (age >= RECENT_DAYS) & (age < RECENT_DAYS + EARLIER_DAYS)
    days = [*chunks.older_days, *(times // DAY).astype(int).tolist()]
    stop = stopped_on(days, int(now // DAY))
    untested = CorpusShift(int(recent.sum()), int(earlier.sum()), distance=None, stopped_on=stop)
    if min(untested.recent, untested.earlier) < CHUNKS_NEEDED:
        return untested
    vectors = np.asarray(chunks.vectors).reshape(len(age), -1)
    one, other = vectors[recent].mean(axis=0), vectors[earlier].mean(axis=0)
    one_length, other_length = np.linalg.norm(one), np.linalg.norm(other)
    if min(one_length, other_length) <= ZERO_MEAN_BELOW * np.abs(vectors).max():
        return untested
    cosine = float(one @ other / one_length / other_length)
    return untested._replace(distance=max(0.0, 1 - cosine))
