"""A quick first pass over very many readings: it leaves out the middle of each quiet day.

`thin` is the rule, and runs on what is left. So this may keep too much, but never too little:
whatever `thin` compares must be among STEADY or RISING, and the recent readings all stay.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fenris.core.state.database import Connection
from fenris.core.times import DAY
from fenris.drives.rules.health import Health
from fenris.drives.rules.heat import LASTING_READINGS, RECENT_SECONDS
from fenris.drives.rules.readings import KEPT_EACH_SIDE

BLOCK = 50_000
COUNTER_FITS = "length(counter) <= 18"  # in 64 bits
# On a quiet day, each of these has one value.
STEADY = (
    "percent_used",
    "boot",
    *Health._fields,
    f"CASE WHEN {COUNTER_FITS} THEN 0 ELSE counter END",
)
# On a quiet day, none of these falls. They are whole numbers, and never null.
RISING = {
    "counter": f"CASE WHEN {COUNTER_FITS} THEN counter ELSE '0' END",
    "boot_bytes": "coalesce(boot_bytes, '0')",
}
COLUMNS = {"number": "number", "drive": "drive", "at": "at", **RISING}
CHANGEFUL = -1  # in place of a state's number

Columns = dict[str, NDArray[np.int64]]


def worth_loading(db: Connection, numbers: range, condition: str) -> Iterator[list[int]] | None:
    """Of the rows with these numbers that meet the condition, the numbers of those that `thin`
    may keep: a list for each drive, in order of time. None if a damaged row is in the way."""
    table = _columns(db, numbers, condition)
    return None if table is None else _by_drive(table, _states(db, numbers, condition))


def _by_drive(table: Columns, states: Mapping[int, Mapping[int, int]]) -> Iterator[list[int]]:
    if not table:
        return
    order = np.lexsort((table["number"], table["at"], table["drive"]))
    next_drives = np.flatnonzero(np.diff(table["drive"][order])) + 1
    for rows in np.split(order, next_drives):
        drive = {name: column[rows] for name, column in table.items()}
        is_wanted = _wanted(drive, states[int(drive["drive"][0])])
        yield drive["number"][is_wanted].tolist()


def _wanted(drive: Columns, states: Mapping[int, int]) -> NDArray[np.bool_]:
    at = drive["at"]
    day = at // DAY
    is_midnight = day[1:] != day[:-1]  # between a reading and the next, as is `is_event`
    starts = np.flatnonzero(np.r_[True, is_midnight])
    by_day = [states.get(each, CHANGEFUL) for each in day[starts].tolist()]
    state = np.repeat(by_day, np.diff(starts, append=len(at)))
    state[at < DAY] = CHANGEFUL  # before 1970, SQLite's division gives other days

    is_event = (at[1:] == at[:-1]) | (state[1:] != state[:-1]) | (state[1:] == CHANGEFUL)
    for name in RISING:
        is_event |= drive[name][1:] < drive[name][:-1]

    is_wanted: NDArray[np.bool_] = at >= at[-1] - RECENT_SECONDS
    is_wanted[:KEPT_EACH_SIDE] = is_wanted[-LASTING_READINGS:] = True
    for is_gap, side in ((is_midnight, 1), (is_event, KEPT_EACH_SIDE)):
        after = np.flatnonzero(is_gap) + 1
        for offset in range(-side, side):
            is_wanted[np.clip(after + offset, 0, len(at) - 1)] = True
    return is_wanted


def _states(db: Connection, numbers: range, condition: str) -> dict[int, dict[int, int]]:
    """By drive and day, a number that stands for its values of STEADY."""
    # Sorting has SQLite do it all in one step, for which it needs no turn with other threads.
    rows = db.execute(
        f"SELECT DISTINCT drive, at / {DAY}, {', '.join(STEADY)} FROM readings "
        f"WHERE number >= ? AND number < ? AND {condition} ORDER BY 1, 2",
        (numbers.start, numbers.stop),
    )
    numbered: dict[tuple[object, ...], int] = {}
    states: dict[int, dict[int, int]] = defaultdict(dict)
    for drive, day, *values in rows:
        number = numbered.setdefault(tuple(values), len(numbered))
        states[drive][day] = CHANGEFUL if day in states[drive] else number
    return states


def _columns(db: Connection, numbers: range, condition: str) -> Columns | None:
    """Each column comes as one text, which is several times quicker than fetching rows."""
    texts = ", ".join(f"group_concat({column})" for column in COLUMNS.values())
    query = f"SELECT {texts} FROM readings WHERE number >= ? AND number < ? AND {condition}"
    blocks = []
    for start in numbers[::BLOCK]:
        block = _parsed(db.execute(query, (start, min(start + BLOCK, numbers.stop))).fetchone())
        if block is None:
            return None
        if block:
            blocks.append(block)
    if not blocks:
        return {}
    return {name: np.concatenate([block.pop(name) for block in blocks]) for name in COLUMNS}


def _parsed(texts: Sequence[str | None]) -> Columns | None:
    """Empty for a block with no rows, and None for one with a damaged row."""
    if all(text is None for text in texts):
        return {}
    block = {}
    for name, text in zip(COLUMNS, texts, strict=True):
        if text is None or not _lists_numbers(text):
            return None
        block[name] = np.fromstring(text, dtype=np.int64, sep=",")
    return block if len({len(column) for column in block.values()}) == 1 else None


def _lists_numbers(text: str) -> bool:
    unsigned = f",{text},".replace(",-", ",").encode(errors="replace")
    return b",," not in unsigned and not unsigned.translate(None, b"0123456789,")
