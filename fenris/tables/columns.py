"""The columns of a table, and the matching of a user's headings to them."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fenris.core import zones
from fenris.core.currencies import CODES
from fenris.core.lookup import is_typo
from fenris.core.numbers import UNITS
from fenris.core.problems import BadInput
from fenris.core.text import quoted, word
from fenris.tables import cells

# Looking for typos is slow, and a file of one long line is all headings.
MOST_HEADINGS_CHECKED = 1000
# In a shorter name, one typo makes another word, as with `side` and `size`.
SHORTEST_MISTYPED = 6
LONGEST_HEADING_WITH_ZONE = 80
# Under this key, a record holds the row that it came from, with the cells that are not read.
WHOLE_ROW = ""
# These name the columns that only complete another one.
CLOCK = "time of "
ZONE = "time zone"
ZONE_HEADINGS = ("timezone", "time_zone", "tz", "utc_offset")
PART = re.compile(r"part \d+ of (?P<whole>.+)")

_SEPARATORS = re.compile(r"[\s_<>-]+")
_UNIT = "|".join(unit for unit in UNITS if unit.endswith("b"))
_WITH_UNIT = re.compile(rf"(?P<rest>.+?)_(?:in_)?(?P<unit>{_UNIT}|bytes)")
_UNIT_FIRST = re.compile(rf"(?P<unit>{_UNIT})_(?P<rest>.+)")


class Near(NamedTuple):
    """Other names for a column, which count only if the table has no known heading for it."""

    sure: tuple[str, ...] = ()
    likely: tuple[str, ...] = ()  # where no sure one is there, the first of these is taken
    unsure: tuple[str, ...] = ()  # never taken, but named in a notice
    with_unit: tuple[str, ...] = ()  # taken only with a unit, as in `Total (GB)`
    rival: str | None = None  # a column beside which this one is not missed


class Column(NamedTuple):
    """A column that Fenris reads: its name, its kind of value, and the headings that mean it."""

    name: str
    kind: cells.Parser = cells.text
    required: bool = False
    aliases: tuple[str, ...] = ()
    may_be_blank: bool = False  # a required column whose cells need not be filled
    is_detail: bool = False  # a bad cell is left out, and its row still counts
    mapped_to: str | None = None  # the user's own heading for it; then no other is accepted
    fallbacks: tuple["Column", ...] = ()  # where it is absent, the first that is there is read
    near: Near = Near()
    clocks: tuple[str, ...] = ()  # headings that may hold its time of day, apart from its date
    is_size: bool = False  # its heading may state a unit of bytes
    is_money: bool = False  # its heading may state a currency; with `%`, it is another column's
    is_part: Callable[[str], bool] | None = None  # whether a heading is one of those that add up
    is_rare: bool = False  # a new file does not start with it
    if_missing: str | None = None  # the remedy, where naming the column is not enough

    @property
    def heading(self) -> str:
        """The heading under which Fenris writes the column."""
        return self.mapped_to or self.name


class ColumnHeading(NamedTuple):
    """One of a table's headings, with the column that it is read as."""

    text: str
    column: str | None = None  # None if it is not read
    is_near: bool = False  # it was taken because no known heading was there
    unit: str = ""  # the unit or currency of the cells that state none
    may_mean: str | None = None  # the missing column that an unread heading resembles
    zone: str = ""  # the time zone of the cells that state none


class Matcher:
    """Finds the column that each heading means. A known heading always beats a near one."""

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
        """Return the column for which this is a known heading, if there is one."""
        name = column_under(text, self._names)
        if name is None and self._timed and word(text) in ZONE_HEADINGS:
            return ZONE
        return None if name in self._amounts and "%" in text else name

    def is_plain(self, text: str) -> bool:
        """Whether the heading means the same whatever other headings the table has."""
        text, _ = self._without_zone(text)
        if self.known(text):
            return word(text) not in self._clocks
        return self._resembled(text) is None

    def named_in(self, row: Sequence[str]) -> set[str]:
        """Return the columns that a row would name if it were the header."""
        row = [self._without_zone(cell)[0] for cell in row]
        near = (self._resembled(cell) for cell in row if not cell[:1].isdigit())
        names = (*map(self.known, row), *(found[0].name for found in near if found))
        return {name for name in names if name}

    def match(self, texts: Sequence[str]) -> list[ColumnHeading]:
        """Return what each of a table's headings means, in their order."""
        split = [self._without_zone(text) for text in texts]
        found = zip(self._match([bare for bare, _ in split]), texts, split, strict=True)
        return [heading._replace(text=text, zone=zone) for heading, text, (_, zone) in found]

    def _without_zone(self, text: str) -> tuple[str, str]:
        """Split the zone off a heading of times, such as `Exit time (ET)`."""
        if not self._timed or len(text) > LONGEST_HEADING_WITH_ZONE or self.known(text):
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
        for at, each in enumerate(found[:MOST_HEADINGS_CHECKED]):
            if not each.column:
                found[at] = each._replace(
                    may_mean=self._possible_meaning(each.text, missing, taken)
                )
        return found

    def _resembled(self, text: str) -> tuple[Column, str] | None:
        """Return the column that a heading is near, and the unit that the heading states."""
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
        """Assign the column to its best near heading, unless several are equally good."""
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
        """Rank a near heading: sure ones first, then the likely ones in order, then times."""
        if word(text) in self._clocks:
            return len(column.near.likely) + 1
        key, _ = without_currency(word(text))
        likely = enumerate(column.near.likely, 1)
        return next((rank for rank, name in likely if key in spellings(name)), 0)

    def _possible_meaning(
        self, text: str, missing: Sequence[Column], taken: set[str | None]
    ) -> str | None:
        """Return the missing column that an unread heading may have been meant for."""
        near = self._resembled(text)
        for column in missing:
            is_missed = column.near.rival not in taken
            if (near and near[0] is column) or (is_missed and _looks_like(word(text), column)):
                return column.name
        return None


@lru_cache(maxsize=1024)
def with_signs(heading: str) -> str:
    """Return a heading's key with its symbols kept, so that `Gain $` differs from `Gain %`."""
    return "=" + _SEPARATORS.sub("", heading.casefold())


def column_under(heading: str, names: Mapping[str, str]) -> str | None:
    """Return the column that a heading means, given the result of `headings`."""
    return names.get(with_signs(heading)) or names.get(word(heading))


def spellings(*names: str) -> set[str]:
    """Return each name with and without its underscores, so that camel case matches too."""
    return {spelling for name in names for spelling in (name, name.replace("_", ""))}


def headings(columns: Sequence[Column]) -> dict[str, str]:
    """Map every known heading to the name of its column."""
    usual = {
        spelling: each.name
        for column in columns
        if not column.mapped_to
        for each in (column, *column.fallbacks)
        for spelling in spellings(each.name, *each.aliases)
    }
    own = {with_signs(column.mapped_to): column.name for column in columns if column.mapped_to}
    return {
        spelling: name for spelling, name in usual.items() if with_signs(spelling) not in own
    } | own


def mapped(columns: Sequence[Column], theirs: Mapping[str, str]) -> tuple[Column, ...]:
    """Return the columns under the user's own headings, which `theirs` gives by column name."""
    known = headings(columns)
    by_name: dict[str, str] = {}
    for ours, heading in theirs.items():
        if (name := known.get(word(ours), "")) not in {column.name for column in columns}:
            remedy = f'write ours = "theirs", with ours one of {", ".join(c.name for c in columns)}'
            raise BadInput(f"Fenris has no column {quoted(ours)}; {remedy}")
        if not heading.strip():
            raise BadInput(f"{ours} has no heading; give one, or remove it")
        if name in by_name:
            raise BadInput(f"{name} is given twice; keep one")
        if with_signs(heading) in map(with_signs, by_name.values()):
            raise BadInput(f"{quoted(heading)} is given for two columns; keep one")
        by_name[name] = heading
    return tuple(column._replace(mapped_to=by_name.get(column.name)) for column in columns)


def _is_among(column: Column, names: Container[str | None]) -> bool:
    return any(each.name in names for each in (column, *column.fallbacks))


def without_currency(key: str) -> tuple[str, str]:
    """Split `fees_usd` into `fees` and `USD`. The word `all` is not taken for the Albanian lek."""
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
    """Take a heading of times as the time of day for the column of dates beside it."""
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
