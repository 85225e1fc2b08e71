"""A drive's history as it stood on each past day, in time proportional to its length.

The series is cut where nothing later can change what came before. The history at any point is
then the history at the last cut, continued by that of the few items since. A stretch with no
such place is only slower. Health and heat, which no forecast rests on, are left out.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

from fenris.core.times import DAY
from fenris.drives.rules.days import DayRow, history_of_days
from fenris.drives.rules.history import (
    WARM_DAYS,
    Aggregate,
    History,
    Reading,
    history_of,
    is_decrease,
    warm_days,
    without_glitches,
)


def histories_of_readings(readings: Sequence[Reading], ends: Sequence[int]) -> Iterator[History]:
    """For each index in `ends`, the history of the readings up to and including that one."""
    counters = [reading.counter for reading in readings]
    sound = _sound(counters)
    sights = {i: used for i in sound if (used := readings[i].percent_used) is not None}
    counted = _between_first_and_last(sound)
    sighted = _between_first_and_last(list(sights))
    booted = _between_first_and_last([i for i, r in enumerate(readings) if r.boot is not None])
    peaks, repeats = set(_peaks({i: counters[i] or 0 for i in sound})), _repeats(sights)
    cuts = {
        index
        for index, reading in enumerate(readings)
        if (index in peaks or index not in counted)
        and (index in repeats or index not in sighted)
        and (reading.boot is not None or index not in booted)
    }
    return _histories(lambda first, last: history_of(readings[first : last + 1]), cuts, ends)


def histories_of_rows(rows: Sequence[DayRow], ends: Sequence[int]) -> Iterator[History]:
    """For each index in `ends`, the history at the end of that row's day. The rows share a key."""
    rows = _with_closing_totals(rows)
    sound = _sound([row.total for row in rows])
    sights = {i: row.percent_used for i, row in enumerate(rows) if row.percent_used is not None}
    sighted, repeats = _between_first_and_last(list(sights)), _repeats(sights)
    cuts = set(range(sound[0] if sound else len(rows)))
    cuts.update(index for index in sound if index in repeats or index not in sighted)
    cuts.discard(0)  # a piece from the first row has nothing before it to share that row with

    def piece(first: int, last: int) -> History:
        history = history_of_days(rows[first : last + 1], (rows[last].day + 1) * DAY)
        if not first:
            return history
        shared_carry = min(rows[first].carry, rows[first].total or 0)
        return history._replace(
            aggregates=history.aggregates[1:], carry=history.carry - shared_carry
        )

    return _histories(piece, cuts, ends)


def _histories(
    piece: Callable[[int, int], History], cuts: Collection[int], ends: Sequence[int]
) -> Iterator[History]:
    if not ends:
        return
    first_stop = max((cut for cut in cuts if cut <= ends[0]), default=0)
    wanted = set(ends)
    known, start = History(), 0
    for index in range(first_stop, ends[-1] + 1):
        if index not in wanted and index not in cuts:
            continue
        history = _continued(known, piece(start, index))
        if index in wanted:
            yield history
        # Aggregates don't tell which part of a restart's day counts towards warming.
        if index in cuts and (history.is_warm or not history.restarted):
            known, start = history, index


def _continued(earlier: History, later: History) -> History:
    aggregates = _joined(earlier.aggregates, later.aggregates)
    whole = later._replace(
        aggregates=aggregates, carry=earlier.carry + later.carry, health=(), temperatures=()
    )
    if later.restarted:
        return whole
    sights = dict(later.first_sights) | dict(earlier.first_sights)
    return whole._replace(
        warm_days=WARM_DAYS if earlier.is_warm else warm_days(aggregates),
        restarted_on=earlier.restarted_on,
        counter=earlier.counter if later.counter is None else later.counter,
        percent_used=earlier.percent_used if later.percent_used is None else later.percent_used,
        first_sights=tuple(sorted(sights.items())),
    )


def _joined(earlier: tuple[Aggregate, ...], later: tuple[Aggregate, ...]) -> tuple[Aggregate, ...]:
    if not earlier or not later or earlier[-1].day != later[0].day:
        return earlier + later
    one, two = earlier[-1], later[0]
    shared = Aggregate(
        one.day, one.bytes + two.bytes, one.span + two.span, one.covered + two.covered
    )
    return (*earlier[:-1], shared, *later[1:])


def _sound(counters: Sequence[int | None]) -> list[int]:
    """The indexes of the counters that are given, and are no glitch."""
    given = [index for index, counter in enumerate(counters) if counter is not None]
    return without_glitches(given, lambda index: counters[index] or 0)


def _between_first_and_last(indexes: Sequence[int]) -> range:
    return range(indexes[0], indexes[-1] + 1) if indexes else range(0)


def _peaks(counters: dict[int, int]) -> Iterator[int]:
    """The indexes at which the counter is not in a rounding dip."""
    highest = 0
    for index, counter in counters.items():
        if counter >= highest or is_decrease(highest, counter):
            highest = counter
            yield index


def _repeats(sights: dict[int, int]) -> set[int]:
    """The indexes of the percentages that equal the one before, and so can't prove a glitch."""
    return {after for before, after in pairwise(sights) if sights[before] == sights[after]}


def _with_closing_totals(rows: Sequence[DayRow]) -> Sequence[DayRow]:
    """With the totals that the rows after the last given one imply, so that they can be cut."""
    totals = [row.total for row in rows if row.total is not None]
    if not totals or totals != sorted(totals):
        return rows  # a total that is added could make a glitch of one that is given
    end = max(index for index, row in enumerate(rows) if row.total is not None) + 1
    filled, total = list(rows[:end]), totals[-1]
    for row in rows[end:]:
        total += row.bytes
        filled.append(row._replace(total=total))
    return filled
