"""`1,234.50` with no quotes is two cells. So is a quantity of 1 at a price of 234.50, and only
the cells' places and the other rows tell them apart."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fenris.tables import cells
from fenris.tables.columns import Column
from fenris.tables.matching import ColumnHeading, whole_of

# So many rows with a number in one place show that its column holds numbers.
ROWS_OF_PROOF = 3

# Nearly no row has this, and the rest of the search is spared.
HINT = re.compile(r",[^,\w]{0,5}\d{1,3},\d{1,3}(?!\d)")
_HEAD = re.compile(r"[^\w]{0,5}\d{1,3}")
_GROUP = re.compile(r"\d{3}(?:\.\d+)?\)?(?: ?[A-Za-z]{1,3})?")
_DECIMALS = re.compile(r"\d\d?\)?(?: ?[A-Za-z]{1,3})?")
_NUMBER = re.compile(r"[^\w]{0,5}\d[\d.]*\)?(?: ?[A-Za-z]{1,3})?")
_FOR_WORDS = re.compile(r"^$|note|comment|memo|remark|descr|reason|thesis|tags?$", re.IGNORECASE)


@dataclass
class _Evidence:
    rows: int = 0
    lengths: set[int] = field(default_factory=set)  # of the rows that can hold no split number
    numbers: Counter[int] = field(default_factory=Counter)  # rows with a number, by its place
    beyond_doubt: set[int] = field(default_factory=set)  # places of one that is no part of another


class SplitNumbers:
    def __init__(
        self,
        headings: Sequence[ColumnHeading],
        columns: Sequence[Column],
        rows: Callable[[], Iterable[list[str]]],
    ) -> None:
        typed = {
            each.name
            for column in columns
            for each in (column, *column.fallbacks)
            if each.kind is not cells.text and not each.is_detail
        }
        self._rows = rows
        self._width = len(headings)
        names = [whole_of(heading.column) or heading.column for heading in headings]
        self._typed = [at for at, name in enumerate(names) if name in typed]
        self._for_words = {
            at
            for at, heading in enumerate(headings)
            if at not in self._typed and _FOR_WORDS.search(heading.text)
        }

    @property
    def has_figures(self) -> bool:
        return bool(self._typed)

    def found_in(self, row: list[str]) -> str | None:
        """The number as it was typed."""
        for at in self._heads(row):
            if self._is_split(row, at):
                return f"{row[at]},{row[at + 1]}"
        return None

    def _heads(self, row: list[str]) -> list[int]:
        return [
            at
            for at in self._typed
            if at + 1 < len(row) and _HEAD.fullmatch(row[at])
            if _GROUP.fullmatch(row[at + 1])
            or (at + 1 in self._for_words and _DECIMALS.fullmatch(row[at + 1]))
        ]

    def _is_split(self, row: list[str], at: int) -> bool:
        if len(row) > self._width and len(row) not in self._evidence.lengths:
            return True
        if at + 1 in self._typed:
            # No number starts with a zero; else, the last one may have been pushed into the notes.
            last = max(place for place, cell in enumerate(row) if cell)
            is_pushed = last in self._for_words and last - 1 in self._typed
            is_pushed = is_pushed and bool(_NUMBER.fullmatch(row[last]))
            return row[at + 1].startswith("0") or (is_pushed and not self._holds_numbers(last))
        return not self._holds_numbers(at + 1)

    def _holds_numbers(self, at: int) -> bool:
        found = self._evidence
        is_usual = found.numbers[at] >= max(ROWS_OF_PROOF, found.rows / 2)
        return at in found.beyond_doubt or (is_usual and at not in self._for_words)

    @cached_property
    def _evidence(self) -> _Evidence:
        found = _Evidence()
        others = [at for at in range(self._width) if at not in self._typed]
        for row in self._rows():
            heads = self._heads(row)
            numbers = {at for at in others if at < len(row) and _NUMBER.fullmatch(row[at])}
            found.rows += 1
            found.numbers.update(numbers)
            if heads:
                numbers -= {at + 1 for at in heads} | self._for_words
            else:
                found.lengths.add(len(row))
            found.beyond_doubt |= numbers
        return found
