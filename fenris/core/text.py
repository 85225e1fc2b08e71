"""Users' text, made safe to show, to match and to name a file after."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# These two are slow to compile and seldom needed, so that is left to their first use.
# Controls but tab and newline, the bidirectional overrides, and bytes that were not text.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_BREAKS = "[\t\n\u2028\u2029]+"
UUID_PATTERN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
SHORT_ID = 8
SLUG_LENGTH = 60
QUOTED_LENGTH = 40
NAMED = 5


def printable(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "", text)


def one_line(text: str) -> str:
    return text if text.isprintable() else re.sub(_BREAKS, " ", printable(text))


@lru_cache(maxsize=1024)  # the same few keys come up in every file
def word(text: str) -> str:
    """A key or a keyword however it was typed: `Acted as prescribed` is `acted_as_prescribed`."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def slug(text: str) -> str:
    """A name that is safe in any file system."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return word(plain).replace("_", "-")[:SLUG_LENGTH].strip("-")


def shell_word(text: str) -> str:
    """For bash, zsh and fish. A backslash stands outside the quotes: fish obeys it inside."""
    return "\\\\".join(shlex.quote(part) if part else "" for part in text.split("\\")) or "''"


def distinct_length(ids: Iterable[str]) -> int | None:
    """How much of each id's start tells it from the others, or None if it takes all."""
    distinct = set(ids)
    lengths = range(SHORT_ID, max(map(len, distinct), default=0))
    return next((n for n in lengths if len({id_[:n] for id_ in distinct}) == len(distinct)), None)


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """Each UUID cut to a start that no other has. An id that someone chose stays whole."""
    shown = {id_: id_ for id_ in ids}
    uuids = list(filter(UUID_PATTERN.fullmatch, shown))
    length = distinct_length(uuids)
    return shown | {id_: id_[:length] for id_ in uuids}


def quoted(value: object) -> str:
    """A value as an error message shows it: in quotes, and cut if it is long."""
    text = one_line(str(value))
    return f'"{text}"' if len(text) <= QUOTED_LENGTH else f'"{text[: QUOTED_LENGTH - 1]}…"'


def some(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more
