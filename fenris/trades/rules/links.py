"""Which rec a trade means, where it does not name one exactly."""

import re
from collections import defaultdict
from collections.abc import Sequence

from fenris.core.text import SHORT_ID
from fenris.recs.rules.rec import Rec
from fenris.trades.rules.trade import names_of

# The start of a random id is sure. That of another is not: r1 may be gone, and r12 remain.
_RANDOM_ID = re.compile(r"[0-9a-f-]{32,}")
_NUMBER = re.compile(r"0*(\d+)(?:\.0)?")


def recs_meant(recs: Sequence[Rec], names: set[str]) -> dict[str, list[Rec]]:
    """For each name that is no rec's own, the recs that it fits."""
    inexact = names.difference(name for rec in recs for name in names_of(rec))
    if not inexact:
        return {}
    known: dict[str, list[Rec]] = defaultdict(list)
    for rec in recs:
        for spelling in _spellings(rec):
            known[spelling].append(rec)
    return {name: known.get(_plain(name), []) for name in sorted(inexact)}


def _spellings(rec: Rec) -> set[str]:
    stem = (rec.path or "").rpartition("/")[2].rpartition(".")[0]
    own = {_plain(name) for name in (rec.id, rec.row_id, stem) if name}
    starts = {
        name[:length]
        for name in filter(_RANDOM_ID.fullmatch, own)
        for length in range(SHORT_ID, len(name))
    }
    return own | starts | {f"{rec.door.casefold()}/{name}" for name in own}


def _plain(name: str) -> str:
    """Without what a link adds, or a spreadsheet changes: 007 comes back from one as 7."""
    name = name.casefold().strip("[]# ").removesuffix(".md")
    number = _NUMBER.fullmatch(name)
    return number[1] if number else name
