"""Names that a file spells in several ways, such as `acme` and `ACME`, or `5` and `5.0`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_SPAN = re.compile(r"0*(\d+)(?:[.,]0+)? ?(\D*)")


def plain_name(name: str) -> str:
    """Return what all spellings of a name share. `1.1` and `1.10` may be two versions, so only a
    whole number loses its zeros."""
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
    whole = _WHOLE_NUMBER.fullmatch(plain)
    return whole[1] if whole else plain


def plain_span(span: str) -> str:
    """Return what all spellings of a span of time share. `1m` is a minute, and `1M` a month."""
    parts = _SPAN.fullmatch(span.strip())
    if parts is None:
        return plain_name(span)
    number, unit = parts.groups()
    return number + (unit if unit == "M" else plain_name(unit))


def usual_spellings(rows: Counter[str], plain: Callable[[str], str]) -> dict[str, str]:
    """Map each spelling to that of the same name which has the most rows."""
    usual: dict[str, str] = {}
    for name in sorted(rows, key=lambda name: (-rows[name], name)):
        usual.setdefault(plain(name), name)
    return {name: usual[plain(name)] for name in rows}
