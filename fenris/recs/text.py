"""Reading a rec's body and keys, which a Report leaves in its file or row."""

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from fenris.core.decoding import read_text
from fenris.core.problems import BadInput, FenrisError
from fenris.recs.rules.rec import REC_LIMIT, Rec, body_checksum
from fenris.recs.section import RecsSection


class RecText(NamedTuple):
    body: str
    keys: Mapping[str, Any]


def text_of(section: RecsSection, rec: Rec) -> RecText:
    """Read the rec's file, or else its row. If the file can't be read, the body says why."""
    door, text = section.door(rec.door), row_text(section, rec)
    if rec.path is None:
        return text
    from fenris.recs.store.file import RecFile

    try:
        file = RecFile.of(rec, door.spec.settings.statuses if door else None)
    except FenrisError as error:
        return RecText(str(error), {})
    return RecText(file.body or text.body, file.values)


def body_of(section: RecsSection, rec: Rec) -> str:
    """Return the rec's body quickly enough for a preview at each key press.

    If the file still ends in the body that the Report knows, the frontmatter is not parsed."""
    if rec.path and rec.body_length:
        with contextlib.suppress(BadInput):
            ending = read_text(rec.path, REC_LIMIT).rstrip("\r\n")[-rec.body_length :]
            if body_checksum(ending) == rec.body_checksum:
                return ending
    return text_of(section, rec).body


def title_and_body(section: RecsSection, rec: Rec) -> str:
    return f"{rec.title}\n{text_of(section, rec).body}"


def row_text(section: RecsSection, rec: Rec) -> RecText:
    door = section.door(rec.door)
    pair = door.pairing.pairs.get(rec.id) if door and door.pairing else None
    if pair is None or pair.row is None:
        return RecText("", {})
    from fenris.tables import cells

    keys = {k: cells.from_python(value) for k, value in pair.row.stored.items() if k != "body_md"}
    return RecText(pair.row.body, keys)
