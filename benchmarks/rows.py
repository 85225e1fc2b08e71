"""A measured figure beside its budget."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from fenris.core.figures import significant

RUNS = 31
HEADER = "| | Budget | Measured |\n|---|---|---|"


class Row(NamedTuple):
    what: str
    figure: float | None  # None if it could not be measured
    unit: str
    budget: float | None
    detail: str = ""

    def __str__(self) -> str:
        """As a row of the table under HEADER."""
        budget = "" if self.budget is None else f"{self.budget:g}{self.unit}"
        if self.figure is None:
            return f"| {self.what} | {budget} | Not measured: {self.detail} |"
        measured = significant(self.figure, 3) + self.unit
        if self.budget is not None and self.figure > self.budget:
            measured = f"**{measured}, over**"
        if self.detail:
            measured += f" ({self.detail})"
        return f"| {self.what} | {budget} | {measured} |"


def ratio(what: str, own: float, yardstick: float, unit: str, budget: float | None) -> Row:
    detail = f"{own:,.0f} {unit} against {yardstick:,.0f}"
    return Row(what, own / yardstick, "x", budget, detail)


def in_turn(*measures: Callable[[], float]) -> list[float]:
    """Each one's median. They alternate, so that a busy moment falls on all alike."""
    turns = [[measure() for measure in measures] for _ in range(RUNS)]
    return [median(figures) for figures in zip(*turns, strict=True)]
