"""What real drives wrote after a first look. See `first_looks.csv` for credit."""

from functools import cache

from fenris.drives.field import shipped
from fenris.drives.rules.first_look import FirstLookFit, PowerHabit
from fenris.drives.rules.ranges import RangeBand


@cache
def fits() -> dict[PowerHabit, FirstLookFit]:
    return {
        PowerHabit(row["habit"]): FirstLookFit(
            middle=float(row["middle"]),
            band=RangeBand(float(row["low"]), float(row["high"])),
            drives=int(row["drives"]),
        )
        for row in shipped.rows(__file__)
    }
