"""Each day's range of temperature, from all of a drive's readings: thinning does not keep it."""

from typing import NamedTuple

from fenris.core.state.damage import sound
from fenris.core.state.database import Connection
from fenris.core.times import DAY


class TemperatureRange(NamedTuple):
    low: int
    high: int


def by_day(db: Connection, drive: int, since: int, until: int) -> dict[int, TemperatureRange]:
    rows = db.execute(
        "SELECT min(at) AS at, min(temperature) AS temperature, max(temperature) AS temperature "
        "FROM readings "
        "WHERE drive = ? AND at BETWEEN ? AND ? AND temperature IS NOT NULL AND NOT set_aside "
        f"GROUP BY at / {DAY} ORDER BY 1",
        (drive, since, until),
    )
    return {at // DAY: TemperatureRange(low, high) for at, low, high in sound("readings", rows)}
