"""A rise in writes that lasts, and what acting on it saved."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from fenris.advice.rules.savings import OUTCOME_DAYS, Saving
from fenris.drives.rules.history import Aggregate, rate
from fenris.drives.rules.regime import (
    DIVERGENCE,
    EARLIER_DAYS,
    RECENT_DAYS,
    RECENT_NEEDED,
    HabitChange,
    HabitDirection,
    between,
    habit_changes,
)

HIGH_DAYS_NEEDED = 4
# A rise diverges until it fills the earlier window, and noise can date it anew meanwhile.
SAME_RISE_DAYS = EARLIER_DAYS


def is_sustained(aggregates: Sequence[Aggregate], change: HabitChange, last: int) -> bool:
    """Whether most of the week up to `last` was high. One big install also changes the habit."""
    rates = (rate([day]) or 0 for day in between(aggregates, last - RECENT_DAYS + 1, last))
    high = sum(daily > 0 and daily >= DIVERGENCE * change.earlier_rate for daily in rates)
    return change.direction is HabitDirection.UP and high >= HIGH_DAYS_NEEDED


def is_same_rise(earlier: Sequence[int], change: HabitChange, rate_now: Fraction) -> bool:
    """Whether a change only repeats an earlier one, given as its day and its rate."""
    day, rate_then = earlier
    is_near = change.day - day <= SAME_RISE_DAYS
    return change.day == day or (is_near and rate_now < DIVERGENCE * rate_then)


def saving(aggregates: Sequence[Aggregate], day: int, today: int) -> Saving | None:
    """The week before a day against the week after it. None until both are known."""
    last = day + OUTCOME_DAYS
    before = between(aggregates, day - OUTCOME_DAYS, day - 1)
    after = between(aggregates, day + 1, last)
    if today <= last or min(len(before), len(after)) < RECENT_NEEDED:
        return None
    # Until data from after the week arrives, its last day may still be growing.
    last_day_is_whole = after[-1].day == last and after[-1].span >= before[-1].span
    if not last_day_is_whole and aggregates[-1].day <= last:
        return None
    return Saving(rate(before) or Fraction(0), rate(after) or Fraction(0))


def left_alone(
    aggregates: Sequence[Aggregate], rise: int, delay: int, acted_rises: Collection[int]
) -> list[Saving]:
    """What "acting" `delay` days in would seem to have saved, on the rises before `rise` that
    nobody acted on."""
    if not aggregates:
        return []
    savings = []
    taken = [*acted_rises, rise]
    for change in habit_changes(aggregates, aggregates[0].day, rise - 1):
        is_new = not any(0 <= change.day - day <= SAME_RISE_DAYS for day in taken)
        first_week = range(change.day, change.day + RECENT_DAYS)
        if is_new and any(is_sustained(aggregates, change, last) for last in first_week):
            taken.append(change.day)
            if found := saving(aggregates, change.day + delay, today=rise):
                savings.append(found)
    return savings
