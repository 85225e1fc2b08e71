"""The one reader for every table: typed rows out, and a problem for each row that is not."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fenris.core.csv_output import unguarded
from fenris.core.figures import count
from fenris.core.problems import BadInput, Problem
from fenris.tables import cells, totals
from fenris.tables.accounts import Account, RowReason, RowTally, Seen
from fenris.tables.bodies import WHOLE_ROW
from fenris.tables.cells import BLANKS
from fenris.tables.column_sources import ColumnSources
from fenris.tables.columns import Column
from fenris.tables.completion import Completion
from fenris.tables.evidence import CellEvidence
from fenris.tables.files import table_text
from fenris.tables.grids import CellGrid, Record, parse_grid
from fenris.tables.matching import Matcher

PROBLEMS_SHOWN = 20


Layout = Callable[[str, Sequence[Column]], CellGrid]


def grid_of(text: str, columns: Sequence[Column]) -> CellGrid:
    return parse_grid(text, Matcher(columns))


class Table:
    """Iterating gives each good row's line and values. `problems` is complete after that."""

    def __init__(self, source: str, columns: Sequence[Column], grid: CellGrid) -> None:
        self.source = source
        self.header = set(grid.columns or ())
        self.line_of: dict[Any, int | None] = {}  # by key, once `by` has run
        self.notices: tuple[str, ...] = ()
        self.has_good_rows = False  # so far
        self._columns = columns
        self._grid = grid
        self._sources = ColumnSources(columns, grid)
        self._problems: list[Problem] = []
        self._unlisted = 0
        self._rows = 0
        self._tally = RowTally()
        self._noticed: set[str] = set()

    @classmethod
    def read(cls, path: Path, columns: Sequence[Column], layout: Layout = grid_of) -> "Table":
        def fits(sheet: str) -> bool:
            grid = layout(sheet, columns)
            return not ColumnSources(columns, grid).fault(grid.columns or ())

        try:
            text, notices = table_text(path, fits)
            table = cls(str(path), columns, layout(text, columns))
            table.notices += notices
        except BadInput as error:
            table = cls(str(path), columns, CellGrid())
            table._report(error.line, str(error))
        return table

    @classmethod
    def parse(cls, source: str, columns: Sequence[Column], text: str) -> "Table":
        return cls(source, columns, grid_of(text, columns))

    @classmethod
    def of_rows(
        cls,
        source: str,
        columns: Sequence[Column],
        names: Sequence[str],
        rows: Sequence[Any],
        unread: Iterable[str] = (),
    ) -> "Table":
        """A database's rows, read by the same rules. Their lines count from the first row.
        `unread` are its other columns."""
        found = Matcher(columns).match([*names, *unread])
        wanted = [(at, each.column) for at, each in enumerate(found[: len(names)]) if each.column]
        completion, is_whole = Completion(found, columns), len(found) == len(names)

        def records() -> Iterator[Record]:
            for number, row in enumerate(rows, 1):
                record = {name: cells.from_python(row[at]) for at, name in wanted}
                completion.apply(record)
                # A column that was not fetched may tell two rows apart.
                record[WHOLE_ROW] = str(row) if is_whole else number
                yield number, record

        return cls(source, columns, CellGrid(records, {name for _, name in wanted}, headings=found))

    @property
    def problems(self) -> tuple[Problem, ...]:
        if not self._unlisted:
            return tuple(self._problems)
        more = f"{count(self._unlisted, 'more row')} with problems; mend the first ones to see them"
        return (*self._problems, Problem(self.source, None, more))

    @property
    def account(self) -> Account:
        """Complete when `problems` is."""
        passed_over = self._tally.rows + Counter(self._grid.passed_over.values())
        reasons = tuple(sorted(passed_over.items()))
        counted = max(0, self._rows - self._tally.rows.total())
        return Account(self.source, self._sources.headings, counted, reasons)

    def reject(self, line: int | None, message: str) -> None:
        """A row that has a problem, and does not count."""
        self.pass_over(line, RowReason.FAULTY)
        self._report(line, message)

    def pass_over(self, line: int | None, reason: RowReason) -> None:
        self._tally.add(line, reason)

    def _report(self, line: int | None, message: str) -> None:
        if len(self._problems) < PROBLEMS_SHOWN:
            self._problems.append(Problem(self.source, line, message))
        else:
            self._unlisted += 1

    def __iter__(self) -> Iterator[tuple[int | None, dict[str, Any]]]:
        return ((line, values) for line, values, _ in self._read(None))

    def distinct(self) -> Iterator[tuple[int | None, dict[str, Any]]]:
        """Without the rows that repeat an earlier one in every cell, read or not."""
        return ((line, values) for line, values, _ in self._read(Seen()))

    def _read(self, seen: Seen | None) -> Iterator[tuple[int | None, dict[str, Any], object]]:
        """Yield each good row's line, its values, and the row as it was written."""
        is_open_ended = self._grid.columns is None
        if not is_open_ended and (fault := self._sources.fault(self.header)):
            self._report(self._grid.header.line if self._grid.header else None, fault)
            return
        hinted = [
            (name, column, self._hints(column.name))
            for name, column in self._sources.by_name.items()
            if is_open_ended or column.name in self.header
        ]
        required = self._sources.required
        # A total or a footnote would pass for a record where all that one needs is an id.
        id_column = required[0].name if self._may_have_totals and len(required) == 1 else None
        blank = dict.fromkeys(column.name for column in self._columns)
        for line, record in self._grid.records():
            self._rows += 1
            if isinstance(record, BadInput):
                self.reject(line, str(record))
                continue
            if id_column and totals.is_label(record[id_column]):
                self.pass_over(line, RowReason.TOTAL)
                continue
            if id_column and self._is_footnote(record, id_column):
                self.pass_over(line, RowReason.TITLE)
                continue
            if is_open_ended:
                self.header.update(record)
            values = blank.copy()
            for name, column, hints in hinted:
                try:
                    values[name] = _value(column, record.get(column.name), hints)
                except BadInput as error:
                    if not self._does_without(line, column, error):
                        self._leave_out(line, record, column, error)
                        break
            else:
                if seen and not seen.add(_mark_of(record[WHOLE_ROW])):
                    self.pass_over(line, RowReason.REPEATED)
                    continue
                self.has_good_rows = True
                yield line, values, record.get(WHOLE_ROW)
        self.header.discard(WHOLE_ROW)
        of_columns = self._sources.notices(self.source, self.header)
        of_rows = self._tally.notices(self.source, self._grid.passed_over)
        self.notices = tuple(dict.fromkeys((*self.notices, *of_columns, *of_rows)))

    @property
    def _may_have_totals(self) -> bool:
        return bool(self._grid.header and self._sources.required)

    def _is_footnote(self, record: Mapping[str, Any], id_column: str) -> bool:
        """Several words, alone in their row."""
        words = record[id_column]
        return " " in words and len(self.header) > 1 and record[WHOLE_ROW].strip(", ") == words

    def _leave_out(
        self, line: int | None, record: Mapping[str, Any], column: Column, error: BadInput
    ) -> None:
        if self._may_have_totals and totals.is_total(record, column.name):
            self.pass_over(line, RowReason.TOTAL)
        else:
            self.reject(line, str(error))

    def _does_without(self, line: int | None, column: Column, error: BadInput) -> bool:
        """A row counts without a detail, or an optional cell whose heading only came near."""
        if not column.is_detail and (column.required or not self._sources.is_near(column)):
            return False
        if column.name not in self._noticed:
            self._noticed.add(column.name)
            message = f"{error}. Rows like this one count without their {column.name}"
            self.notices += (str(Problem(self.source, line, message)),)
        return True

    def by(self, key: str, within: str | None = None) -> dict[Any, dict[str, Any]]:
        """Return one row for each key. Rows that disagree about a key are both left out, since
        either may be the wrong one. Rows that share an `id` must agree in every cell, read or
        not. With `within`, a key is the pair of that column's value and its own."""
        rows: dict[Any, dict[str, Any]] = {}
        contents: dict[Any, object] = {}
        disputed = set()
        no_details = {column.name: None for column in self._columns if column.is_detail}
        for line, row, written in self._read(None):
            id_ = (row[within], row[key]) if within else row[key]
            is_repeat = id_ in rows
            first = self.line_of.setdefault(id_, line)
            is_same = rows.setdefault(id_, row) | no_details == row | no_details
            if not is_same or (key == "id" and contents.setdefault(id_, written) != written):
                disputed.add(id_)
                clash = f"{key} {row[key]} is also on line {first}, with other values"
                remedy = "removed, or given its own id" if key == "id" else "removed"
                self.reject(line, f"{clash}; neither counts until one is {remedy}")
            elif is_repeat:
                self._tally.rows[RowReason.REPEATED] += 1  # with a key, that is beyond doubt
        self._tally.rows[RowReason.FAULTY] += len(disputed)
        return {found: row for found, row in rows.items() if found not in disputed}

    def _hints(self, name: str) -> cells.Hints:
        return self._evidence.hints(name)._replace(note=partial(self.note, name))

    def heading_of(self, name: str) -> str | None:
        """Return the heading under which a column was read."""
        return next((each.text for each in self._grid.headings if each.column == name), None)

    def is_mapped(self, name: str) -> bool:
        """Whether the settings name a column's heading."""
        return any(column.name == name and column.mapped_to for column in self._columns)

    def decimal_mark(self, name: str) -> str | None:
        return self._evidence.mark(name)

    def note(self, name: str, message: str) -> None:
        """Once for each column."""
        if name not in self._noticed:
            self._noticed.add(name)
            self.notices += (str(Problem(self.source, None, f"{name}: {message}")),)

    @cached_property
    def _evidence(self) -> CellEvidence:
        read = self._sources.by_name.values()
        names = [column.name for column in read if column.kind is not cells.text]
        key = self._sources.required[0].name if self._may_have_totals else None
        return CellEvidence(self._grid, names, key)


def _mark_of(row: Any) -> int:
    try:
        return hash(tuple(row.items()) if isinstance(row, dict) else row)
    except TypeError:  # it holds a list or a map
        return hash(repr(row))


def _value(column: Column, cell: Any, hints: cells.Hints) -> Any:
    kind = column.kind
    if isinstance(cell, str):
        if kind is cells.text:
            if cell and cell[0] != "'":
                return cell
            cell = unguarded(cell)
        elif cell.lower() in BLANKS:
            cell = None
    if cell is None or cell == "":
        if column.required and not column.may_be_blank:
            raise BadInput(f"no {column.heading}; fill it in or remove the row")
        return None
    try:
        return kind(cell, hints)
    except BadInput as error:
        raise BadInput(f"{column.heading}: {error}") from error
