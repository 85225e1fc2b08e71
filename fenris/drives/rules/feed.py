"""How long a drive has gone unread, counting only the time in which it could have been read."""

from typing import NamedTuple

from fenris.core.times import HOUR
from fenris.drives.rules.first_look import Uptime

STALE_AFTER_AWAKE = 2 * HOUR  # eight runs of the timer


class Moment(NamedTuple):
    at: int
    slept: int = 0  # seconds that the machine had been suspended since it booted


class DriveFeed(NamedTuple):
    heard: Moment  # when it last gave a reading, or said that it sleeps
    fell_back: Moment | None = None  # since when its readings lack what root's had given


def moment_of(at: int, uptime: Uptime | None) -> Moment:
    return Moment(at, uptime.since_boot - uptime.awake if uptime else 0)


def awake_since(then: Moment, now: int, uptime: Uptime) -> int:
    """Nothing tells how long an earlier boot went on, so only this one counts."""
    passed = now - then.at
    if passed >= uptime.since_boot:
        return uptime.awake
    return passed - (moment_of(now, uptime).slept - then.slept)
