"""What a drive's lifetime average implies, while it has no rate yet. It is no projection."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from fenris.core.figures import GB, TB
from fenris.core.times import DAY, DAY_HOURS
from fenris.drives.rules.confidence import Fact
from fenris.drives.rules.projection import Projection
from fenris.drives.rules.ranges import (
    NEW_WRITER_BYTES,
    Bands,
    Ends,
    Range,
    RangeBand,
    RangeLevel,
    lifespan_ends,
)

# Added to every drive's own, so that the installation on a new one does not pass for its habit.
PRIOR_BYTES: int = 500 * GB
PRIOR_HOURS = 500
MOST_HOURS = 250_000  # 28 years
MOST_BYTES_AN_HOUR = 2 * TB
CYCLES_TELL_FROM_HOURS = 100  # before that, they are those of setting the machine up
LONG_RUN_HOURS, ALWAYS_ON_HOURS = 8, 100  # for each power cycle
UPTIME_TELLS_FROM = 3 * DAY
ALWAYS_ON_SHARE = 0.9


class PowerHabit(StrEnum):
    """How much of the time a machine is on, as far as can be told."""

    UNKNOWN = auto()
    SHORT_RUNS = auto()
    LONG_RUNS = auto()
    ALWAYS_ON = auto()


class Uptime(NamedTuple):
    """In seconds."""

    since_boot: int
    awake: int


class Power(NamedTuple):
    hours: int | None
    cycles: int | None = None
    uptime: Uptime | None = None  # of the machine that the drive is built into

    @property
    def hours_a_cycle(self) -> float | None:
        return self.hours / self.cycles if self.hours and self.cycles else None


class FirstLookFit(NamedTuple):
    """What real drives of one habit went on to write a day, in multiples of `while_on`."""

    middle: float
    band: RangeBand
    drives: int

    def around(self, while_on: float) -> RangeBand:
        """The multiples of the middle rate that hold the rate of the next four weeks or more."""
        high = self.band.high * (1 + NEW_WRITER_BYTES / while_on)
        return RangeBand(self.band.low / self.middle, high / self.middle)


class FirstLook(NamedTuple):
    rate: float  # bytes a calendar day: the middle of the range
    while_on: float  # bytes in 24 hours of power: the lifetime average
    days: float | None  # at `rate`
    range: Range
    habit: PowerHabit = PowerHabit.UNKNOWN  # what narrowed the range


def first_look(
    projection: Projection, power: Power, fits: Mapping[PowerHabit, FirstLookFit], bands: Bands
) -> FirstLook | None:
    """It has days only where the lack of a rate is all that keeps a lifespan from showing."""
    evidence = projection.evidence
    # After a counter's reset, the total and the hours no longer span the same time.
    if Fact.NO_RATE not in projection.facts or evidence.history.restarted:
        return None
    while_on = lifetime_average(evidence.history.lifetime_bytes, power.hours)
    if while_on is None:
        return None
    habit = power_habit(power)
    fit = fits[habit]
    rate, band = fit.middle * while_on, fit.around(while_on)
    days = projection.lifespan_if(rate)
    ends = Ends() if days is None else lifespan_ends(evidence, rate, band, bands)
    found = Range(
        rate_low=rate * band.low,
        rate_high=rate * band.high,
        days_low=ends.low,
        days_high=ends.high,
        level=RangeLevel.FIRST_LOOK,
        cases=fit.drives,
    )
    return FirstLook(rate, while_on, days, found, habit)


def lifetime_average(written: int | None, hours: int | None) -> float | None:
    """Bytes in 24 hours of power. None where the total and the hours cannot both be true."""
    if not written or hours is None or hours > MOST_HOURS:
        return None
    hours_begun = hours + 1
    if written > hours_begun * MOST_BYTES_AN_HOUR:
        return None
    return (written + PRIOR_BYTES) / (hours + PRIOR_HOURS) * DAY_HOURS


def power_habit(power: Power) -> PowerHabit:
    if power.uptime and _is_always_on(power.uptime):
        return PowerHabit.ALWAYS_ON
    if power.hours_a_cycle is None or (power.hours or 0) < CYCLES_TELL_FROM_HOURS:
        return PowerHabit.UNKNOWN
    if power.hours_a_cycle >= ALWAYS_ON_HOURS:
        return PowerHabit.ALWAYS_ON
    return PowerHabit.LONG_RUNS if power.hours_a_cycle >= LONG_RUN_HOURS else PowerHabit.SHORT_RUNS


def _is_always_on(uptime: Uptime) -> bool:
    """A short uptime says nothing: every machine restarts."""
    is_long = uptime.since_boot >= UPTIME_TELLS_FROM
    return is_long and uptime.awake >= ALWAYS_ON_SHARE * uptime.since_boot
