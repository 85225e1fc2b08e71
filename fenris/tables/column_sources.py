"""What a table has for each of its columns, and what to say of those that it lacks."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from fenris.core.secrets import HIDDEN, may_be_secret
from fenris.core.text import quoted
from fenris.tables.columns import Column
from fenris.tables.grids import CellGrid
from fenris.tables.matching import CLOCK, ZONE, ColumnHeading, whole_of


class ColumnSources:
    def __init__(self, columns: Sequence[Column], grid: CellGrid) -> None:
        self._columns = columns
        self._grid = grid

    @cached_property
    def by_name(self) -> dict[str, Column]:
        """What is read for each column: itself, or a fallback."""
        present = self._grid.columns
        if present is None and any(column.fallbacks for column in self._columns):
            records = (found for _, found in self._grid.records() if isinstance(found, Mapping))
            present = set(next(records, ()))
        return {column.name: _source(column, present or set()) for column in self._columns}

    @property
    def required(self) -> list[Column]:
        return [column for column in self.by_name.values() if column.required]

    @property
    def headings(self) -> tuple[ColumnHeading, ...]:
        """Each with the column that it was read as. A fallback may not have been needed."""
        read = {column.name: name for name, column in self.by_name.items()}
        read |= {CLOCK + name: CLOCK + name for name in self.by_name} | {ZONE: ZONE}
        read |= {h.column: h.column for h in self._grid.headings if h.column and whole_of(h.column)}
        found = (h._replace(column=read.get(h.column or "")) for h in self._grid.headings)
        return tuple(map(_without_secret, found))

    def is_near(self, column: Column) -> bool:
        return any(h.is_near and h.column == column.name for h in self._grid.headings)

    def fault(self, present: Container[str]) -> str | None:
        """Why no row can be read under a header."""
        if unseen := self._mapped_in_vain(present):
            return f"no column {unseen}; correct `columns` in the settings"
        if missing := [column.name for column in self.required if column.name not in present]:
            name_them = f"the header must name {', '.join(each.heading for each in self.required)}"
            remedy = next((c.if_missing for c in self.required if c.if_missing), name_them)
            return ". ".join((f"no column {', '.join(missing)}; {remedy}", *self._doubts(missing)))
        return None

    def notices(self, source: str, present: set[str]) -> Iterator[str]:
        if present and (unseen := self._mapped_in_vain(present)):
            # No record need have had a use for it yet, so this may be no mistake.
            yield f"no line of {source} has {unseen}; check `columns` in the settings"
        yield from (f"{source}: {doubt}" for doubt in self._doubts(self.by_name))

    def _doubts(self, names: Container[str]) -> Iterator[str]:
        is_database = self._grid.columns is not None and self._grid.header is None
        remedy = "say so in `columns` in the settings" if is_database else "rename it so"
        for heading in self._grid.headings:
            if heading.may_mean and heading.may_mean in names:
                yield f"{quoted(heading.text)} is not read; if it is {heading.may_mean}, {remedy}"

    def _mapped_in_vain(self, present: Container[str]) -> str:
        unseen = [c for c in self._columns if c.mapped_to and c.name not in present]
        return ", ".join(f"{quoted(column.heading)} (for {column.name})" for column in unseen)


def _without_secret(heading: ColumnHeading) -> ColumnHeading:
    """Headings are shown and cached, and a table's path may name a file that holds a URL."""
    return ColumnHeading(HIDDEN) if not heading.column and may_be_secret(heading.text) else heading


def _source(column: Column, present: set[str]) -> Column:
    if not column.mapped_to and column.name not in present:
        for fallback in column.fallbacks:
            if fallback.name in present:
                return fallback._replace(required=column.required)
    return column
