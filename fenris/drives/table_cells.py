"""Parsing a drive's figures in a table, where a spreadsheet may have changed units or digits."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from fenris.core import numbers
from fenris.core.figures import KB, MB
from fenris.core.problems import BadInput
from fenris.core.text import quoted
from fenris.tables import cells
from fenris.tables.cells import LONE, Hints
from fenris.tables.columns import Near

MOST_PERCENT_USED = 255
SECTOR = 512
# Below this, a bare number may well count GB or MB: an NVMe drive counts in steps of 512 kB.
FEW_BYTES = 100 * KB
ROWS_TO_JUDGE = 5
ONLY_IN_EXPORTS = "carry_bytes"  # a file with this column is in bytes, however small
COARSEST_TOTAL = 100 * MB

_SHORTENED = re.compile(r"\d[.,](?P<decimals>\d+)E\+(?P<power>\d\d)")
_HAS_UNIT = re.compile(r"[A-Za-z]$")

NEAR_TOTAL = Near(
    sure=("total_bytes_written",), with_unit=("total", "total_written", "total_writes")
)
# `Used %` could as well be the space that is taken.
NEAR_PERCENT_USED = Near(("percentage_used", "pct_used"), unsure=("used", "wear", "life_used"))


def written(cell: Any, hints: Hints = LONE) -> int:
    """Parse a number of bytes written, and refuse a bare one that seems to be in a larger unit."""
    text = cells.text(cell)
    if _HAS_UNIT.search(text):
        # Where nothing else tells, 13,214 GB is as likely a day's 13 GB as a life's 13 TB.
        return numbers.parse_size(text, hints.proven_mark if "," in text else hints.mark)
    size = cells.size(text, hints)
    is_doubtful = 0 < size < FEW_BYTES and ONLY_IN_EXPORTS not in hints.columns
    if is_doubtful and hints.survey(_is_in_a_larger_unit):
        cause = f"{quoted(text)} has no unit, and its column is too small to be in bytes"
        raise BadInput(f"{cause}; add the unit, like {text} GB")
    return size


def total(cell: Any, hints: Hints = LONE) -> int:
    """Parse a counter of bytes, whose last digits matter because rows are subtracted."""
    text = cells.text(cell)
    if (shortened := _SHORTENED.fullmatch(text)) is None:
        return written(text, hints)
    step = 10 ** (int(shortened["power"]) - len(shortened["decimals"]))
    if step > COARSEST_TOTAL:
        raise numbers.lost_digits(text)
    if step > SECTOR:
        hints.note(f"{numbers.lost_digits(text)}. Rows like this one count as rounded")
    return cells.size(text, hints)


def has_lost_digits(serial: str) -> bool:
    """Return whether a spreadsheet has shortened a serial to something like 1.23E+15."""
    return bool(_SHORTENED.fullmatch(serial))


def points(cell: Any, hints: Hints = LONE) -> int:
    """Parse a percentage into whole points, which is how drives report one."""
    text = cells.text(cell)
    if numbers.is_digits(text) and text != "1":
        return int(text)
    number = _not_negative(text, hints)
    if "%" in text:
        number *= 100
    elif number and hints.survey(_holds_shares):
        number *= 100
        hints.note(f"{quoted(text)} is read as {int(number)}%; if it is not that, write {text}%")
    return _completed(number, text, hints)


def percent_used(cell: Any, hints: Hints = LONE) -> int:
    if (used := points(cell, hints)) > MOST_PERCENT_USED:
        cause = f"{quoted(cell)} is over {MOST_PERCENT_USED}, which no drive reports"
        raise BadInput(f"{cause}; correct it")
    return used


def hours(cell: Any, hints: Hints = LONE) -> int:
    if numbers.is_digits(text := cells.text(cell)):
        return int(text)
    return _completed(numbers.parse_tally(text, hints.mark), text, hints)


def degrees(cell: Any, hints: Hints = LONE) -> int:
    text = cells.text(cell).removesuffix("C").rstrip().removesuffix("°")
    numbers.refuse_percentage(text)
    return round(cells.number(text, hints))


def _not_negative(text: str, hints: Hints) -> Fraction:
    if (number := cells.exact(text, hints)) < 0:
        raise BadInput(f"{quoted(text)} is below zero; correct it")
    return number


def _completed(number: Fraction, text: str, hints: Hints) -> int:
    """Round the number down, and note it if that drops a fraction."""
    if number.denominator != 1:
        hints.note(f"{quoted(text)} counts as {int(number)}, since drives count in whole numbers")
    return int(number)


def _holds_shares(column: Iterable[str]) -> bool:
    """Return whether a column holds percentages as shares, as a spreadsheet keeps 11% as 0.11."""
    bare = _numbers(cell for cell in column if "%" not in cell)
    has_share = any(0 < number < 1 for number in bare)
    beyond = [number for number in bare if number > 1]
    in_hundredths = all((number * 100).denominator == 1 for number in bare)
    passes_full = in_hundredths and any(Fraction("0.9") < number < 1 for number in bare)
    return has_share and (not beyond or (passes_full and max(beyond) * 100 <= MOST_PERCENT_USED))


def _is_in_a_larger_unit(column: Iterable[str]) -> bool:
    """Return whether a column's bare numbers are all small, and unlikely to be bytes."""
    texts = list(column)
    if any(text.isdigit() and len(text) >= len(str(FEW_BYTES)) for text in texts):
        return False
    bare = [number for number in _numbers(texts) if number]
    if any(number >= FEW_BYTES for number in bare):
        return False
    has_units = any(_HAS_UNIT.search(text) and text[0].isdigit() for text in texts)
    has_fractions = any(number.denominator != 1 for number in bare)
    is_in_sectors = all(number % SECTOR == 0 for number in bare)
    return has_units or has_fractions or (len(bare) >= ROWS_TO_JUDGE and not is_in_sectors)


def _numbers(column: Iterable[str]) -> list[Fraction]:
    """Return the column's numbers. Other cells are reported later, when their rows are read."""
    found = []
    for text in column:
        try:
            found.append(numbers.parse_tally(text))
        except BadInput:
            continue
    return found
