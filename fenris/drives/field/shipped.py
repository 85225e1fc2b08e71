"""The tables that ship with Fenris, which `scripts/` derives from real drives.

Each is a CSV file that opens with its credit.
"""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fenris.drives.rules.first_look import FirstLookFit
from fenris.drives.rules.identity import Kind
from fenris.drives.rules.peers import PeerFigure, Spread
from fenris.drives.rules.power import PowerHabit
from fenris.drives.rules.ranges import Bands, Fitted, RangeBand, RangeLevel

SERVER_PREFIX = "server_"

FOLDER = Path(__file__).parent


@cache
def bands(*, is_server: bool = False) -> Bands:
    """Return how far real drives strayed from their forecasts."""
    fitted = {
        row["band"]: Fitted(RangeBand(float(row["low"]), float(row["high"])), int(row["drives"]))
        for row in rows(FOLDER / "bands")
    }
    prefix = SERVER_PREFIX if is_server else ""
    return Bands(
        levels={level: fitted[level] for level in RangeLevel if level in fitted},
        drift=fitted[f"{prefix}drift"].band,
        wear=fitted[f"{prefix}wear"].band,
    )


@cache
def fits() -> dict[PowerHabit, FirstLookFit]:
    """Return what real drives of each power habit wrote after a first look."""
    return {
        PowerHabit(row["habit"]): FirstLookFit(
            middle=float(row["middle"]),
            band=RangeBand(float(row["low"]), float(row["high"])),
            drives=int(row["drives"]),
        )
        for row in rows(FOLDER / "first_looks")
    }


@cache
def spreads(kind: Kind) -> dict[PeerFigure, Spread]:
    """Return how writes and wear are distributed over real drives of a kind."""
    return {
        PeerFigure(row["figure"]): Spread(
            int(row["drives"]), tuple(map(float, row["cuts"].split()))
        )
        for row in rows(FOLDER / "spreads")
        if row["kind"] == kind.in_words
    }


def rows(table: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(lines(table))


def lines(table: Path | str) -> list[str]:
    """Return the lines of the CSV file that has this path's stem, without the credit at its top."""
    return _read_lines(Path(table).with_suffix(".csv"))


@cache
def _read_lines(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]
