"""What became of a table's columns and rows."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from fenris.core.figures import count
from fenris.core.problems import Problem

if TYPE_CHECKING:
    from fenris.tables.matching import ColumnHeading

FIRST_SLOTS = 1024


class RowReason(StrEnum):
    """Why a row does not count. Each reads well after a number of rows."""

    FAULTY = "with a problem"
    REPEATED = "repeating an earlier one"
    TOTAL = "of totals"
    COMMENT = "of comment"
    COMMENTED_OUT = "starting with # or //"
    HEADER = "repeating the header"
    TITLE = "of title or caption"
    ABOVE_HEADER = "above the header"
    SECOND_TABLE = "in a second table"
    TOO_OLD = "too old to matter"
    UNEVALUATED = "with no actual yet"
    NOT_POSITIVE = "with an actual of zero or less"


# Rows that the user may believe to count get a notice, with this remedy.
REMEDIES = {
    RowReason.COMMENTED_OUT: "a row counts once that is removed",
    RowReason.ABOVE_HEADER: "move the header to the top",
    RowReason.REPEATED: "remove repeats, or add a column that tells them apart",
}


class Account(NamedTuple):
    source: str
    headings: "tuple[ColumnHeading, ...]"
    counted: int
    passed_over: tuple[tuple[RowReason, int], ...]


class RowTally:
    """The rows that were passed over."""

    def __init__(self) -> None:
        self.rows: Counter[RowReason] = Counter()
        self._first: dict[RowReason, int | None] = {}

    def add(self, line: int | None, reason: RowReason) -> None:
        self.rows[reason] += 1
        self._first.setdefault(reason, line)

    def notices(self, source: str, others: Mapping[int, RowReason]) -> Iterator[str]:
        """`others` are the lines that never became records."""
        rows = self.rows + Counter(others.values())
        first = {others[line]: line for line in sorted(others, reverse=True)} | self._first
        for reason, remedy in REMEDIES.items():
            if reason in first:
                message = f"passed over {count(rows[reason], 'row')} {reason}; {remedy}"
                yield str(Problem(source, first[reason], message))


class Seen:
    """A set of hashes, in a quarter of a `set`'s memory: a table can have millions of rows."""

    def __init__(self) -> None:
        self._slots = array("q", [0]) * FIRST_SLOTS
        self._room = FIRST_SLOTS // 2

    def add(self, mark: int) -> bool:
        """Says whether it is new."""
        slots, mark = self._slots, mark or 1
        at = mark % len(slots)
        while found := slots[at]:
            if found == mark:
                return False
            at -= 1  # below zero, it wraps round
        slots[at] = mark
        self._room -= 1
        if not self._room:
            self._slots, self._room = array("q", [0]) * (2 * len(slots)), len(slots)
            for old in filter(None, slots):
                self.add(old)
        return True
