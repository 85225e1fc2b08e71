"""What one program wrote before the user acted on it, and after."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from fenris.advice.rules.savings import OUTCOME_DAYS, Saving
from fenris.writers.rules.shares import OTHERS, Writer, is_program, nameless_bytes

BEFORE_NEEDED = 3
# A machine that is often off gets this long to record its seven days.
AFTER_WITHIN_DAYS = 28
# A week differs from the next by about this much with nothing changed.
NO_REAL_FALL = Fraction(1, 10)

Days = Mapping[int, Sequence[Writer]]  # only those on which writers were recorded


class WatchedPace(NamedTuple):
    """The pace that a rec keeps, in bytes a day, and the day on which it was seen."""

    rate: Fraction
    day: int


class Fix(NamedTuple):
    """Rates are in bytes a day, and None where nothing tells."""

    program: str
    before: Fraction | None
    before_days: int  # 0 where `before` is only a watched pace
    after: Fraction | None
    after_days: tuple[int, ...]
    at_most: bool  # `after` includes bytes that may be another program's
    is_over: bool  # no later day will count

    @property
    def is_final(self) -> bool:
        return len(self.after_days) == OUTCOME_DAYS

    @property
    def saving(self) -> Saving | None:
        """A ceiling can show a fall, but not that there was none."""
        if self.before is None or self.after is None:
            return None
        saving = Saving(self.before, self.after)
        return None if self.at_most and not is_real(saving) else saving


def is_real(saving: Saving) -> bool:
    return saving.saved > NO_REAL_FALL * saving.before


def days_needed(acted: int, today: int) -> range:
    return range(acted - OUTCOME_DAYS - 1, min(today, acted + AFTER_WITHIN_DAYS + 1))


def fix(program: str, days: Days, acted: int, today: int, watched: WatchedPace | None) -> Fix:
    # The first day after a gap holds the gap's bytes too.
    earlier = [day for day in range(acted - OUTCOME_DAYS, acted) if day in days and day - 1 in days]
    later = [day for day in days_needed(acted, today) if day > acted and day in days][:OUTCOME_DAYS]
    is_over = len(later) == OUTCOME_DAYS or today > acted + AFTER_WITHIN_DAYS

    written = [_bytes(program, days[day]) for day in earlier]
    was_there = any(written) or (watched is not None and any(d > watched.day for d in earlier))
    before, before_days = watched.rate if watched else None, 0
    if len(earlier) >= BEFORE_NEEDED and was_there:
        before, before_days = _mean(written), len(earlier)
    if not later:
        return Fix(program, before, before_days, None, (), False, is_over)

    known = {writer.name for day in days if day <= acted for writer in days[day]}
    usual = _mean([nameless_bytes(days[day]) for day in earlier]) if earlier else None
    named = _mean([_bytes(program, days[day]) for day in later])
    doubt = _mean([_under_other_names(program, days[day], known, usual) for day in later])
    if doubt <= NO_REAL_FALL * (before or 0):
        doubt = Fraction(0)
    unlisted = _mean([_unlisted(program, days[day]) for day in later])
    after = named + unlisted + doubt
    return Fix(program, before, before_days, after, tuple(later), after > named, is_over)


def _unlisted(program: str, day: Sequence[Writer]) -> int:
    """A day keeps only its top names, and sums the rest."""
    return 0 if _bytes(program, day) else _bytes(OTHERS, day)


def _under_other_names(
    program: str, day: Sequence[Writer], known: set[str], usual_nameless: Fraction | None
) -> Fraction:
    """What may be the program's after all: it can lose its name, or be given another."""
    more_nameless = max(Fraction(0), nameless_bytes(day) - (usual_nameless or Fraction(0)))
    if _bytes(program, day):
        return Fraction(0) if usual_nameless is None else more_nameless
    if program not in known:
        # Samples never caught it by this name, so its absence from them shows nothing.
        return Fraction(sum(writer.bytes for writer in day if writer.name != OTHERS))
    newcomers = [w.bytes for w in day if is_program(w.name) and w.name not in known]
    return more_nameless + sum(newcomers)


def _bytes(name: str, day: Sequence[Writer]) -> int:
    return sum(writer.bytes for writer in day if writer.name == name)


def _mean(amounts: Sequence[int | Fraction]) -> Fraction:
    return Fraction(sum(amounts), len(amounts))
