"""A table's columns, and the headings that mean them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fenris.core.problems import BadInput
from fenris.core.text import quoted, word
from fenris.tables import cells

_SEPARATORS = re.compile(r"[\s_<>-]+")


class Near(NamedTuple):
    """What else a column is called. These count only in a table with no known heading for it."""

    sure: tuple[str, ...] = ()
    likely: tuple[str, ...] = ()  # where no sure one is there, the first of these is taken
    unsure: tuple[str, ...] = ()  # never taken, but named
    with_unit: tuple[str, ...] = ()  # taken only with a unit, as in `Total (GB)`
    rival: str | None = None  # a column beside which this one is not missed


class Column(NamedTuple):
    name: str
    kind: cells.Parser = cells.text
    required: bool = False
    aliases: tuple[str, ...] = ()
    may_be_blank: bool = False  # a required column whose cells need not be filled
    is_detail: bool = False  # a fault in it never costs the row: the cell is left out
    mapped_to: str | None = None  # the user's own heading for it; then no other is accepted
    fallbacks: tuple["Column", ...] = ()  # where it is absent, the first that is there is read
    near: Near = Near()
    clocks: tuple[str, ...] = ()  # headings that may hold its time of day, apart from its date
    is_size: bool = False  # its heading may state a unit of bytes
    is_money: bool = False  # its heading may state a currency; with `%`, it is another column's
    is_part: Callable[[str], bool] | None = None  # whether a heading is one of those that add up
    is_rare: bool = False  # a new file does not start with it
    if_missing: str | None = None  # what to do, where to name the column is not enough

    @property
    def heading(self) -> str:
        """What a writer calls it."""
        return self.mapped_to or self.name


@lru_cache(maxsize=1024)
def with_signs(heading: str) -> str:
    """A heading's key where its signs count, so that `Gain $` is not `Gain %`."""
    return "=" + _SEPARATORS.sub("", heading.casefold())


def column_under(heading: str, names: Mapping[str, str]) -> str | None:
    return names.get(with_signs(heading)) or names.get(word(heading))


def spellings(*names: str) -> set[str]:
    """Each also as camel case or run together."""
    return {spelling for name in names for spelling in (name, name.replace("_", ""))}


def headings(columns: Sequence[Column]) -> dict[str, str]:
    """Every known heading, and the column it means."""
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
    """The columns under a user's own headings, which are given by each column's name."""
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
