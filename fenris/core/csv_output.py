"""Writing CSV that a spreadsheet can open safely."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence

from fenris.core.text import one_line

FORMULA_SIGNS = ("=", "+", "-", "@")
# A spreadsheet may drop these before it looks for a sign: controls, marks and spaces, by their
# Unicode categories, and the letters that are drawn as nothing.
INVISIBLE_CATEGORIES = ("C", "M", "Z")
BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerows([inert(cell) for cell in row] for row in (header, *rows))
    return out.getvalue()


def inert(cell: object) -> object:
    """Guard text with an apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if _is_formula(text) else text


def unguarded(cell: str) -> str:
    """Remove the apostrophe that `inert` added."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def _is_formula(text: str) -> bool:
    """Whether the text starts with a formula's sign, after any apostrophes and invisibles.

    Skipping apostrophes lets text that starts with its own keep it when it is read back.
    """
    first = next((each for each in text if each != "'" and not _is_invisible(each)), "")
    return unicodedata.normalize("NFKC", first) in FORMULA_SIGNS  # full-width signs too


def _is_invisible(character: str) -> bool:
    category = unicodedata.category(character)
    return category.startswith(INVISIBLE_CATEGORIES) or character in BLANK_LETTERS
