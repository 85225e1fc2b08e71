"""How far real drives strayed from their forecasts. See `bands.csv` for credit."""

from functools import cache

from fenris.drives.field import shipped
from fenris.drives.rules.ranges import Bands, Fitted, RangeBand, RangeLevel

SERVER_PREFIX = "server_"


@cache
def bands(*, is_server: bool = False) -> Bands:
    rows = {
        row["band"]: Fitted(RangeBand(float(row["low"]), float(row["high"])), int(row["drives"]))
        for row in shipped.rows(__file__)
    }
    prefix = SERVER_PREFIX if is_server else ""
    return Bands(
        levels={level: rows[level] for level in RangeLevel if level in rows},
        drift=rows[f"{prefix}drift"].band,
        wear=rows[f"{prefix}wear"].band,
    )
