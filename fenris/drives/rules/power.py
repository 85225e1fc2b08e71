"""How long a machine and its drives are powered, and how long a drive has gone unread."""

from enum import StrEnum, auto
from typing import NamedTuple

from fenris.core.times import DAY, HOUR

CYCLES_TELL_FROM_HOURS = 100  # earlier power cycles come from setting the machine up
LONG_RUN_HOURS, ALWAYS_ON_HOURS = 8, 100  # for each power cycle
UPTIME_TELLS_FROM = 3 * DAY
ALWAYS_ON_SHARE = 0.9

STALE_AFTER_AWAKE = 2 * HOUR  # eight runs of the timer


class PowerHabit(StrEnum):
    """How much of the time a machine is on, as far as its drive and its uptime show."""

    UNKNOWN = auto()
    SHORT_RUNS = auto()
    LONG_RUNS = auto()
    ALWAYS_ON = auto()


class Uptime(NamedTuple):
    """The seconds since a machine booted, and how many of them it was awake."""

    since_boot: int
    awake: int


class Power(NamedTuple):
    """What is known of the time that a drive has been powered."""

    hours: int | None
    cycles: int | None = None
    uptime: Uptime | None = None  # of the machine that the drive is built into

    @property
    def hours_a_cycle(self) -> float | None:
        return self.hours / self.cycles if self.hours and self.cycles else None


class Moment(NamedTuple):
    """A time, with what is needed to leave suspended time out of an interval."""

    at: int
    slept: int = 0  # seconds that the machine had been suspended since it booted


class DriveFeed(NamedTuple):
    """When a drive was last heard from, and whether its readings have become poorer."""

    heard: Moment  # when it last gave a reading, or said that it sleeps
    fell_back: Moment | None = None  # since when its readings lack what root's had given


def power_habit(power: Power) -> PowerHabit:
    """Return the machine's habit, by its uptime or else by the drive's hours for each cycle."""
    if power.uptime and _is_always_on(power.uptime):
        return PowerHabit.ALWAYS_ON
    if power.hours_a_cycle is None or (power.hours or 0) < CYCLES_TELL_FROM_HOURS:
        return PowerHabit.UNKNOWN
    if power.hours_a_cycle >= ALWAYS_ON_HOURS:
        return PowerHabit.ALWAYS_ON
    return PowerHabit.LONG_RUNS if power.hours_a_cycle >= LONG_RUN_HOURS else PowerHabit.SHORT_RUNS


def _is_always_on(uptime: Uptime) -> bool:
    """Return whether a long uptime was nearly all awake. A short one proves nothing."""
    is_long = uptime.since_boot >= UPTIME_TELLS_FROM
    return is_long and uptime.awake >= ALWAYS_ON_SHARE * uptime.since_boot


def moment_of(at: int, uptime: Uptime | None) -> Moment:
    return Moment(at, uptime.since_boot - uptime.awake if uptime else 0)


def awake_since(then: Moment, now: int, uptime: Uptime) -> int:
    """Return the seconds that the machine has been awake since a moment.

    Nothing records how long an earlier boot lasted, so only this boot counts.
    """
    passed = now - then.at
    if passed >= uptime.since_boot:
        return uptime.awake
    return passed - (moment_of(now, uptime).slept - then.slept)
