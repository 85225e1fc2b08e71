"""Telling a delimited file's records from the rest: comments, captions and other tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fenris.core.problems import BadInput
from fenris.core.text import quoted, word
from fenris.tables.accounts import RowReason
from fenris.tables.completion import Completion
from fenris.tables.matching import ColumnHeading, Matcher
from fenris.tables.split_numbers import HINT, SplitNumbers

DIGITS_MISSING = 3
# A record's key for the row that it came from, with the cells that are not read.
WHOLE_ROW = ""
SECOND_TABLE = (
    "a second table starts here, and its rows are not read; "
    "move it to a file of its own, or give it the first one's header"
)

_FIGURE = re.compile(r",[^,\w]{0,5}\d")
_DIGIT = re.compile(r"\d")
_COMMENT = re.compile(r"# (?!\d+\s*$)|```\w*\s*$")  # `# 1` is an id; the other is a code fence
_RULE = re.compile(r"[\s:]*-{3}[-\s:]*")  # under a markdown table's header


class DelimitedRow(NamedTuple):
    line: int
    cells: list[str] | BadInput
    is_unfinished: bool  # it ends the file, with no newline


class Body:
    def __init__(
        self,
        headings: Sequence[ColumnHeading],
        delimiter: str,
        matcher: Matcher,
        above: Sequence[list[str]],
        rows: Callable[[], Iterable[DelimitedRow]],
    ) -> None:
        self.passed_over: dict[int, RowReason] = {}  # by line, once the records are read
        self._headings, self._delimiter, self._matcher = headings, delimiter, matcher
        self._above, self._rows = above, rows
        self._wanted = [(at, each.column) for at, each in enumerate(headings) if each.column]
        self._numbers = SplitNumbers(headings, matcher.columns, self._filled_rows)

    def records(self) -> Iterator[tuple[int, dict[str, Any] | BadInput]]:
        self._sort_rows_above()
        width = len(self._headings)
        completion = Completion(self._headings, self._matcher.columns) or None
        texts = [heading.text for heading in self._headings]
        may_split, is_ours = self._delimiter == ",", bool(self._matcher.columns)
        before: list[str] = []
        follows_gap = is_elsewhere = False
        for line, row, is_unfinished in self._rows():
            if isinstance(row, BadInput):
                yield line, row
                continue
            joined = "," + ",".join(row)
            has_figure = _FIGURE.search(joined)
            if not has_figure and not _filled(row):
                follows_gap = True
                continue
            reason = None
            if row == texts or "#" in row[0] or not has_figure:
                reason = self._stray(row, before if follows_gap else [])
            follows_gap = reason is RowReason.TITLE
            if reason is RowReason.SECOND_TABLE and not is_elsewhere:
                is_elsewhere = True
                yield line, BadInput(SECOND_TABLE)
            elif reason or is_elsewhere:
                is_elsewhere &= reason is not RowReason.HEADER
                self.passed_over[line] = reason or RowReason.SECOND_TABLE
            elif may_split and HINT.search(joined) and (typed := self._numbers.found_in(row)):
                remedy = "if it is one number, put quotes round it or take out the comma"
                yield line, BadInput(f"{quoted(typed)} falls into two cells; {remedy}")
            elif (len(row) > width or is_unfinished) and (
                fault := self._misfit(row, before, is_unfinished)
            ):
                yield line, fault
            else:
                before = row
                row += [""] * (width - len(row))
                record = {name: row[at].strip() for at, name in self._wanted}
                if completion is not None:
                    completion.apply(record)
                if is_ours:
                    record[WHOLE_ROW] = joined.rstrip(", ")
                yield line, record

    def _misfit(self, row: list[str], before: list[str], is_unfinished: bool) -> BadInput | None:
        width = len(self._headings)
        if "".join(row[width:]).strip():
            remedy = f"put quotes round a value that holds {self._delimiter!r}"
            return BadInput(f"{len(row)} cells under {width} headings; {remedy}")
        ends_in_a_stub = self._headings[-1].column and _is_stub(row, before)
        if is_unfinished and (len(row) < width or ends_in_a_stub):
            return BadInput("the last line looks cut short; finish it with a newline")
        return None

    def _stray(self, row: list[str], before_gap: list[str]) -> RowReason | None:
        """Why a row is no record. `before_gap` is the last record, if a blank row follows it."""
        if self._repeats_header(row):
            return RowReason.HEADER
        if _filled(row) > 1 and all(_RULE.fullmatch(cell) for cell in row if cell):
            return RowReason.HEADER
        if _COMMENT.match(row[0]):
            return RowReason.COMMENTED_OUT if _holds_data(row) else RowReason.COMMENT
        if not self._matcher.columns or _FIGURE.search("," + ",".join(row)):
            return None
        if self._is_a_header(row):
            return RowReason.SECOND_TABLE
        if before_gap and not _DIGIT.search("".join(row)) and self._is_of_figures(before_gap):
            return RowReason.SECOND_TABLE if _filled(row) > 1 else RowReason.TITLE
        return None

    def _repeats_header(self, row: list[str]) -> bool:
        """As files do that were joined with `cat`."""
        return all(at < len(row) and self._is_heading(row[at], at) for at, _ in self._wanted)

    def _is_heading(self, cell: str, at: int) -> bool:
        heading = self._headings[at]
        return self._matcher.known(cell) == heading.column or word(cell) == word(heading.text)

    def _is_a_header(self, row: list[str]) -> bool:
        named = len(self._matcher.named_in(row))
        return named > 1 and named >= _filled(row) / 2

    def _is_of_figures(self, row: list[str]) -> bool:
        """Whether a record like this one could not be without digits."""
        return self._numbers.has_figures and any(self._digits_in(row))

    def _digits_in(self, row: list[str]) -> list[bool]:
        """For each required column."""
        required = {
            each.name
            for column in self._matcher.columns
            for each in (column, *column.fallbacks)
            if column.required and not column.may_be_blank
        }
        places = (at for at, name in self._wanted if name in required)
        return [at < len(row) and bool(_DIGIT.search(row[at])) for at in places]

    def _sort_rows_above(self) -> None:
        """A sort can move the header down among the records."""
        first = next(self._filled_rows(), None) if self._above else None
        is_in_a_table = False
        for line, row in enumerate(self._above, 1):
            is_alike = first is None or self._digits_in(row) == self._digits_in(first)
            fits = is_alike and (len(row) == len(self._headings) or any(self._digits_in(row)))
            if (fits and _filled(row) > 2) or (_holds_data(row) and (fits or is_in_a_table)):
                self.passed_over[line] = RowReason.ABOVE_HEADER
            elif _filled(row):
                self.passed_over[line] = RowReason.TITLE
                is_in_a_table |= self._is_a_header(row)

    def _filled_rows(self) -> Iterator[list[str]]:
        rows = (row.cells for row in self._rows())
        return (row for row in rows if isinstance(row, list) and _filled(row))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _holds_data(row: list[str]) -> bool:
    return _filled(row) > 1 and bool(_DIGIT.search("".join(row[1:])))


def _is_stub(row: list[str], before: list[str]) -> bool:
    """Whether a row's last number is only the start of one like the number above it."""
    cell, above = row[-1].strip(), "".join(before[-1:]).strip()
    is_number = cell.isdigit() and above.isdigit() and not cell.startswith("0")
    return is_number and len(above) - len(cell) >= DIGITS_MISSING
