"""The table of an adviser's verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fenris.core.text import word
from fenris.core.times import day_of
from fenris.databases.table_sources import TableFormat
from fenris.drift.rules.lift import PriceMove, Verdict
from fenris.tables import cells
from fenris.tables.columns import Column, Near
from fenris.tables.spellings import plain_name, usual_spellings
from fenris.tables.table import Table

# Few assets double in a month, and most move by over 1%.
MOST_BEYOND_ONE = 1 / 4
WRITE_RETURNS = 'write 2.5% as 0.025 or "2.5%", and 250% as "250%"'


class Return(NamedTuple):
    share: float
    is_bare: bool  # it has no %, so it may have been meant in points


def _return(cell: Any, hints: cells.Hints) -> Return:
    return Return(cells.number(cell, hints), "%" not in cell)


VERDICT_COLUMNS = (
    Column("date", cells.day, required=True, near=Near(("day", "verdict_date", "decision_date"))),
    Column("asset", required=True, near=Near(("ticker", "symbol"))),
    Column("verdict", required=True, near=Near(("decision",), unsure=("signal", "action"))),
    Column("actual_returns", cells.map_of(_return), near=Near(unsure=("returns",))),
    Column("hits", cells.map_of(cells.flag)),
    Column("directions", cells.map_of(cells.one_of({move.value: move for move in PriceMove}))),
    Column("regime_at_decision", near=Near(unsure=("regime",))),
    Column("contaminated", cells.flag, near=Near(("is_contaminated",))),
)


def verdicts(table: Table) -> tuple[Verdict, ...]:
    rows = list(_rows_in_shares(table))
    assets = usual_spellings(Counter(row["asset"] for row in rows), plain_name)
    return tuple(
        Verdict(
            day=day_of(row["date"]),
            asset=assets[row["asset"]],
            verdict=row["verdict"].upper(),
            returns=_shares(row["actual_returns"]),
            hits=row["hits"],
            moves=row["directions"],
            regime=_regime(row["regime_at_decision"]),
            is_contaminated=bool(row["contaminated"]),
        )
        for row in rows
    )


def _rows_in_shares(table: Table) -> Iterator[dict[str, Any]]:
    """Yield the rows whose returns are clearly shares, and reject the others.

    If many returns look like percentage points, the small ones probably are too, so none without a
    `%` is trusted.
    """
    rows = [(line, row, _bare(row["actual_returns"])) for line, row in table.distinct()]
    in_points = _are_in_points(share for _, _, bare in rows for share in bare)
    for line, row, bare in rows:
        if bare and (in_points or min(bare) < -1):
            cause = f"{max(bare, key=abs):g} could be a share or a percentage"
            table.reject(line, f"actual_returns: {cause}; {WRITE_RETURNS}")
            continue
        if bare and (most := max(bare)) > 1:
            table.note("actual_returns", f"{most:g} is read as {most:.0%}; {WRITE_RETURNS}")
        yield row


def _bare(returns: Mapping[str, Return] | None) -> list[float]:
    return [each.share for each in (returns or {}).values() if each.is_bare and each.share]


def _are_in_points(bare: Iterable[float]) -> bool:
    are_beyond_one = [abs(share) > 1 for share in bare]
    return sum(are_beyond_one) > MOST_BEYOND_ONE * len(are_beyond_one)


def _shares(returns: Mapping[str, Return] | None) -> dict[str, float] | None:
    return None if returns is None else {window: each.share for window, each in returns.items()}


def _regime(cell: str | None) -> str | None:
    return None if cell is None or cells.is_blank(cell) else word(cell)


VERDICTS = TableFormat("verdicts", VERDICT_COLUMNS, verdicts)
