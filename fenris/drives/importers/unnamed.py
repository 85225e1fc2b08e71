"""Telling apart imported drives whose serials are missing or masked."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from operator import attrgetter

from fenris.core.state.database import Connection
from fenris.drives.recording import Recorder
from fenris.drives.rules.identity import can_be_one_drive
from fenris.drives.rules.readings import Reading
from fenris.drives.sample import Sample
from fenris.drives.store import readings

_TIME = attrgetter("at")


class UnnamedDrives:
    """Such a drive has only its place. Where its reading can't be of the drive that is there,
    it takes the place's next number."""

    def __init__(self, db: Connection, recorder: Recorder) -> None:
        self._db, self._recorder = db, recorder
        self._histories: dict[str, list[Reading]] = {}  # by key, else by place

    def placed(self, sample: Sample) -> Sample:
        candidate = next(each for each in self._candidates(sample) if self._fits(each))
        insort(self._history(candidate), sample.reading, key=_TIME)
        return candidate

    def _candidates(self, sample: Sample) -> Iterator[Sample]:
        if not sample.key:
            place = sample.path
        else:
            # A workspace may hold a drive under its mask, from --serial or an earlier version.
            if self._recorder.find(sample):
                yield sample
            place = f"{sample.path} {sample.serial}"
            sample = sample._replace(serial=None)
        yield sample._replace(path=place)
        yield from (sample._replace(path=f"{place} #{number}") for number in count(2))

    def _fits(self, sample: Sample) -> bool:
        neighbours = _neighbours(self._history(sample), sample.reading.at)
        return all(can_be_one_drive(other, sample.reading) for other in neighbours)

    def _history(self, sample: Sample) -> list[Reading]:
        name = sample.key or sample.path or ""
        if name not in self._histories:
            record = self._recorder.find(sample)
            stored = self._stored.get(record.number or 0, []) if record else []
            # A SATA total depends on the unit, which this import may be about to correct.
            self._histories[name] = [r._replace(counter=None) if sample.ata else r for r in stored]
        return self._histories[name]

    @cached_property
    def _stored(self) -> dict[int, list[Reading]]:
        return readings.as_of(self._db, None)


def _neighbours(history: Sequence[Reading], at: int) -> Sequence[Reading]:
    """The readings of that very time, else the one before and the one after."""
    start, end = bisect_left(history, at, key=_TIME), bisect_left(history, at + 1, key=_TIME)
    return history[start:end][-1:] or history[max(start - 1, 0) : start + 1]
