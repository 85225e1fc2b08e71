"""What a table's other cells say about one that could be read in two ways."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial

from fenris.core import dates, numbers
from fenris.tables import cells, totals
from fenris.tables.grids import CellGrid


class CellEvidence:
    """A cell's own column speaks first, then the others. Nothing is read until it is asked for."""

    def __init__(self, grid: CellGrid, names: Sequence[str], key: str | None) -> None:
        self._grid = grid
        self._names = names  # of the columns that are not text
        self._key = key  # the column in which a total has its label

    def hints(self, name: str) -> cells.Hints:
        return cells.Hints(
            mark=cache(partial(self.mark, name)),
            order=cache(partial(self._order, name)),
            proven_mark=cache(partial(self._proven_mark, name)),
            survey=cache(lambda judge: judge(self._figures(name))),
            columns=self._grid.columns or (),
        )

    def mark(self, name: str) -> str | None:
        header = self._grid.header
        if header is None or (header.delimiter == "," and not self._marks_for(name)):
            return "."
        return self._proven_mark(name)

    def _proven_mark(self, name: str) -> str | None:
        marks = self._marks_for(name)
        return next(iter(marks)) if len(marks) == 1 else None

    def _marks_for(self, name: str) -> set[str]:
        return self._marks.get(name) or set().union(*self._marks.values())

    @cached_property
    def _marks(self) -> Mapping[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for name, cell in self._named_cells(self._names):
            if mark := numbers.mark_in(cell):
                found[name].add(mark)
        return found

    def _order(self, name: str) -> str | None:
        own = dates.order_of(self._cells(name))
        if own not in (None, dates.NOT_YEAR):
            return own
        return dates.order_of(self._cells(*self._names)) or own

    def _figures(self, name: str) -> Iterator[str]:
        """Without a total's, which is not of the size of the others."""
        for _, record in self._grid.records():
            if isinstance(record, Mapping) and isinstance(cell := record.get(name), str):
                is_total = self._key and totals.is_total(record, self._key)
                if cell and not is_total:
                    yield cell

    def _cells(self, *names: str) -> Iterator[str]:
        return (cell for _, cell in self._named_cells(names))

    def _named_cells(self, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        for _, record in self._grid.records():
            if isinstance(record, Mapping):
                for name in names:
                    if isinstance(cell := record.get(name), str) and cell:
                        yield name, cell
