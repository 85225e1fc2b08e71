from random import Random

import pytest

from fenris.core.figures import GB, TB
from fenris.core.times import DAY, HOUR
from fenris.drives.rules import replay
from fenris.drives.rules.days import DayRow, history_of_days
from fenris.drives.rules.history import Reading, history_of


def troubled_counts(random, length):
    """Counters and percentages with glitches, dips, restarts, and stretches that lack either."""
    trouble = random.choice((0, 0.02, 0.15))
    counter, used = TB, 3
    has_counter, has_percent = random.random() < 0.8, random.random() < 0.8
    for _ in range(length):
        counter += random.choice((0, 1000, random.randrange(20 * GB)))
        used += random.random() < 0.1
        if random.random() < trouble / 3:
            counter, used = random.randrange(counter + 1), random.choice((0, used))
        has_counter ^= random.random() < trouble + 0.01
        has_percent ^= random.random() < trouble + 0.01
        shown, percent = counter, used
        if random.random() < trouble:
            shown = random.choice((0, 2 * counter, max(0, counter - GB // 2)))
        if random.random() < trouble:
            percent = random.choice((0, used + 1, 200))
        yield shown if has_counter else None, percent if has_percent else None


def troubled_readings(random):
    at = boot = boot_bytes = 0
    booted = random.choice((0, 0.7, 1))
    for counter, percent in troubled_counts(random, 80):
        at += random.choice((HOUR, 7 * HOUR, 20 * HOUR, DAY, DAY, 3 * DAY))
        boot_bytes += random.randrange(GB)
        if random.random() < 0.1:
            boot, boot_bytes = boot + 1, random.randrange(GB)
        name = str(boot) if random.random() < booted else None
        yield Reading(at, counter, percent, at // HOUR, boot=name, boot_bytes=boot_bytes)


def troubled_rows(random):
    day = carry = 0
    for total, percent in troubled_counts(random, 80):
        day += random.choice((1, 1, 1, 4))
        carry += GB * (random.random() < 0.01)
        covered = random.choice((DAY, DAY, HOUR))
        yield DayRow(day, random.randrange(9 * GB), covered, total, percent, "key", carry=carry)


@pytest.mark.parametrize("seed", range(60))
def test_each_replayed_history_is_that_of_the_readings_until_then(seed):
    random = Random(seed)
    readings = list(troubled_readings(random))
    ends = sorted(random.sample(range(len(readings)), random.choice((3, 60))))
    plain = [history_of(readings[: end + 1]) for end in ends]
    assert list(replay.histories_of_readings(readings, ends)) == plain


@pytest.mark.parametrize("seed", range(60))
def test_each_replayed_history_is_that_of_the_rows_until_then(seed):
    random = Random(seed)
    rows = list(troubled_rows(random))
    ends = range(random.choice((0, 50)), len(rows))
    plain = [history_of_days(rows[: end + 1], (rows[end].day + 1) * DAY) for end in ends]
    assert list(replay.histories_of_rows(rows, ends)) == plain


DAYS = range(400)
SERIES = {
    "own counter": [Reading(n * DAY, n * GB, n // 50) for n in DAYS],
    "kernel alone": [Reading(n * DAY, boot=str(n), boot_bytes=GB) for n in DAYS],
    "every total": [DayRow(n, GB, DAY, n * GB, n // 50) for n in DAYS],
    "first total": [DayRow(n, GB, DAY, None if n else TB, n // 50) for n in DAYS],
    "no total": [DayRow(n, GB) for n in DAYS],
}


@pytest.mark.parametrize("series", SERIES.values(), ids=SERIES)
def test_a_replay_looks_at_each_day_only_a_few_times(series, monkeypatch):
    looked_at = []

    def counting(derive):
        return lambda items, *rest: looked_at.extend(items) or derive(items, *rest)

    monkeypatch.setattr(replay, "history_of", counting(history_of))
    monkeypatch.setattr(replay, "history_of_days", counting(history_of_days))
    is_rows = isinstance(series[0], DayRow)
    histories = replay.histories_of_rows if is_rows else replay.histories_of_readings
    assert len(list(histories(series, DAYS))) == len(DAYS)
    assert len(looked_at) < 3 * len(DAYS)
