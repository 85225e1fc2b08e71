"""Which column each of a table's headings means, where it is not spelt as Fenris spells it."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from fenris.core import zones
from fenris.core.currencies import CODES
from fenris.core.lookup import is_typo
from fenris.core.numbers import UNITS
from fenris.core.text import word
from fenris.tables.columns import Column, column_under, headings, spellings

# Of shorter names, one slip makes another word: `side` and `size`.
MOST_DOUBTED = 1000  # headings: looking for typos is slow, and a file of one line is all header
SHORTEST_MISTYPED = 6
LONGEST_ZONED = 80
CLOCK = "time of "
ZONE = "time zone"
ZONE_HEADINGS = ("timezone", "time_zone", "tz", "utc_offset")
PART = re.compile(r"part \d+ of (?P<whole>.+)")

_UNIT = "|".join(unit for unit in UNITS if unit.endswith("b"))
_WITH_UNIT = re.compile(rf"(?P<rest>.+?)_(?:in_)?(?P<unit>{_UNIT}|bytes)")
_UNIT_FIRST = re.compile(rf"(?P<unit>{_UNIT})_(?P<rest>.+)")


class ColumnHeading(NamedTuple):
    text: str
    column: str | None = None  # None if it is not read
    is_near: bool = False  # it was taken for want of a known heading
    unit: str = ""  # or currency, of the cells that name none
    may_mean: str | None = None  # where it is not read, and looks like a column that is missing
    zone: str = ""  # of the times that name none


class Matcher:
    """A near heading is taken only for a column that has no known one, so it never displaces."""

    def __init__(self, columns: Sequence[Column], names: Mapping[str, str] | None = None) -> None:
        self.columns = columns
        self._names = headings(columns) if names is None else names
        self._open = [column for column in columns if not column.mapped_to]
        self._near = {
            spelling: column
            for column in self._open
            for spelling in spellings(*column.near.sure, *column.near.likely, *column.clocks)
        }
        self._sized = {
            spelling: column
            for column in self._open
            if column.is_size
            for spelling in spellings(column.name, *column.near.sure, *column.near.with_unit)
        }
        self._priced = {
            spelling: column
            for column in self._open
            if column.is_money
            for spelling in spellings(column.name, *column.near.sure, *column.near.likely)
        }
        self._amounts = {column.name for column in self._open if column.is_money}
        self._timed = {column.name for column in columns if column.clocks}
        self._clocks = {each for column in self._open for each in spellings(*column.clocks)}

    def known(self, text: str) -> str | None:
        name = column_under(text, self._names)
        if name is None and self._timed and word(text) in ZONE_HEADINGS:
            return ZONE
        return None if name in self._amounts and "%" in text else name

    def is_plain(self, text: str) -> bool:
        """Whether it means the same beside any other headings."""
        text, _ = self._without_zone(text)
        if self.known(text):
            return word(text) not in self._clocks
        return self._resembled(text) is None

    def named_in(self, row: Sequence[str]) -> set[str]:
        """The columns that a row would give, if it were the header."""
        row = [self._without_zone(cell)[0] for cell in row]
        near = (self._resembled(cell) for cell in row if not cell[:1].isdigit())
        names = (*map(self.known, row), *(found[0].name for found in near if found))
        return {name for name in names if name}

    def match(self, texts: Sequence[str]) -> list[ColumnHeading]:
        split = [self._without_zone(text) for text in texts]
        found = zip(self._match([bare for bare, _ in split]), texts, split, strict=True)
        return [heading._replace(text=text, zone=zone) for heading, text, (_, zone) in found]

    def _without_zone(self, text: str) -> tuple[str, str]:
        """Split the zone off a heading of times, such as `Exit time (ET)`."""
        if not self._timed or len(text) > LONGEST_ZONED or self.known(text):
            return text, ""
        bare, zone = zones.split_heading(text)
        near = zone and self._resembled(bare)
        is_timed = self.known(bare) in self._timed or (near and near[0].name in self._timed)
        return (bare, zone) if is_timed else (text, "")

    def _match(self, texts: Sequence[str]) -> list[ColumnHeading]:
        found = [ColumnHeading(text, self.known(text)) for text in texts]
        known = {heading.column for heading in found}
        for column in self._open:
            if column.is_part:
                _take_parts(column.name, column.is_part, found)
            elif not _is_among(column, known):
                self._take_near(column, found)
            _take_clock(column, found)
        taken = {heading.column for heading in found} - {None}
        missing = [column for column in self._open if not _is_among(column, taken)]
        for at, each in enumerate(found[:MOST_DOUBTED]):
            if not each.column:
                found[at] = each._replace(may_mean=self._doubt(each.text, missing, taken))
        return found

    def _resembled(self, text: str) -> tuple[Column, str] | None:
        """The column that a heading is near, and the unit that it states."""
        key = word(text)
        if column := self._near.get(key):
            return None if column.is_money and "%" in text else (column, "")
        parts = self._sized and (_WITH_UNIT.fullmatch(key) or _UNIT_FIRST.fullmatch(key))
        if parts and (column := self._sized.get(parts["rest"])):
            return column, parts["unit"]
        rest, currency = without_currency(key)
        if currency and "%" not in text and (column := self._priced.get(rest)):
            return column, currency
        summed = (each for each in self._open if each.is_part and each.is_part(text))
        return next(((column, "") for column in summed), None)

    def _take_near(self, column: Column, found: list[ColumnHeading]) -> None:
        offers = {
            at: near[1]
            for at, heading in enumerate(found)
            if not heading.column
            if (near := self._resembled(heading.text)) and near[0] is column
        }
        ranks = {at: self._rank(found[at].text, column) for at in offers}
        best = [at for at in offers if ranks[at] == min(ranks.values())]
        if len(best) == 1:
            at = best[0]
            found[at] = ColumnHeading(found[at].text, column.name, is_near=True, unit=offers[at])

    def _rank(self, text: str, column: Column) -> int:
        """Sure headings come first, then the likely ones in their order, then times of day."""
        if word(text) in self._clocks:
            return len(column.near.likely) + 1
        key, _ = without_currency(word(text))
        likely = enumerate(column.near.likely, 1)
        return next((rank for rank, name in likely if key in spellings(name)), 0)

    def _doubt(self, text: str, missing: Sequence[Column], taken: set[str | None]) -> str | None:
        near = self._resembled(text)
        for column in missing:
            is_missed = column.near.rival not in taken
            if (near and near[0] is column) or (is_missed and _looks_like(word(text), column)):
                return column.name
        return None


def _is_among(column: Column, names: Container[str | None]) -> bool:
    return any(each.name in names for each in (column, *column.fallbacks))


def without_currency(key: str) -> tuple[str, str]:
    """Split `fees_usd` into `fees` and `USD`. Few mean the Albanian lek by `all`."""
    rest, _, last = key.rpartition("_")
    return (rest, last.upper()) if rest and last.upper() in CODES - {"ALL"} else (key, "")


def _take_parts(name: str, is_part: Callable[[str], bool], found: list[ColumnHeading]) -> None:
    """Take every heading that is one of the parts which add up to a column."""
    parts = [
        at
        for at, heading in enumerate(found)
        if heading.column == name or (not heading.column and is_part(heading.text))
    ]
    parts.sort(key=lambda at: found[at].column is None)  # the known heading is written to
    for number, at in enumerate(parts, 1):
        text = found[at].text
        column = name if number == 1 else f"part {number} of {name}"
        found[at] = ColumnHeading(text, column, unit=without_currency(word(text))[1])


def _take_clock(column: Column, found: list[ColumnHeading]) -> None:
    """Beside a column of dates, one of times gives their time of day."""
    clocks = spellings(*column.clocks)
    timed = [at for at, heading in enumerate(found) if clocks and word(heading.text) in clocks]
    has_dates = any(h.column == column.name for at, h in enumerate(found) if at not in timed)
    if has_dates and len(timed) == 1 and found[timed[0]].column in (None, column.name):
        found[timed[0]] = ColumnHeading(found[timed[0]].text, CLOCK + column.name)


def _looks_like(key: str, column: Column) -> bool:
    names = (column.name, *column.aliases, *column.near.sure, *column.near.likely)
    if key in spellings(*column.near.unsure, *column.near.with_unit):
        return True
    if (column.required or column.is_money) and any(f"_{name}_" in f"_{key}_" for name in names):
        return True
    long_enough = (name for name in names if column.required or len(name) >= SHORTEST_MISTYPED)
    return any(is_typo(key, name) for name in long_enough)


def whole_of(name: str | None) -> str | None:
    """Return the column that `name` is a further part of, if it is one."""
    part = PART.fullmatch(name or "")
    return part["whole"] if part else None
