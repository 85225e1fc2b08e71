"""The table of how other drives of a kind count their writes. `models.csv` has the credit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fenris.drives.field.shipped import rows
from fenris.drives.rules.identity import letters
from fenris.drives.sata.choice import AtaEvidence, ChoiceBasis, Counter

OUTLINE_IDS = frozenset({169, 173, 175, 177, 202, 225, 231, 232, 233, 241, 245, 246})
SHORTEST_OUTLINE = 4  # fewer may be an excerpt


class Likeness(StrEnum):
    """What drives may have in common, the strongest evidence first."""

    LAYOUT = "layout"  # the ids of all attributes: one firmware is sold under many names
    FIRMWARE = "firmware"  # with the model
    MODEL = "model"
    OUTLINE = "outline"  # the layout among the attributes that bear on writes and wear


class UnitKey(NamedTuple):
    kind: Likeness
    text: str


@dataclass(frozen=True)
class UnitEntry:
    counter: Counter
    basis: ChoiceBasis  # MODEL where two witnesses agreed in the other drives, else ONE_WITNESS


Table = Mapping[UnitKey, UnitEntry]


def keys(evidence: AtaEvidence) -> Iterator[UnitKey]:
    """Yield the keys under which a drive may be listed in the table."""
    ids = sorted({attribute.id for attribute in evidence.attributes})
    model, firmware = letters(evidence.model), letters(evidence.firmware)
    yield UnitKey(Likeness.LAYOUT, " ".join(map(str, ids)))
    if model and firmware:
        yield UnitKey(Likeness.FIRMWARE, f"{model} {firmware}")
    if model:
        yield UnitKey(Likeness.MODEL, model)
    if len(outline := [id_ for id_ in ids if id_ in OUTLINE_IDS]) >= SHORTEST_OUTLINE:
        yield UnitKey(Likeness.OUTLINE, " ".join(map(str, outline)))


def entry(evidence: AtaEvidence, table: Table) -> UnitEntry | None:
    """Return the best-founded entry that the table has for a drive."""
    entries = [table[key] for key in keys(evidence) if key in table]
    return max(entries, key=lambda each: each.basis, default=None)


@cache
def shipped() -> Table:
    return {
        UnitKey(Likeness(row["kind"]), row["key"]): UnitEntry(
            Counter(row["value"], int(row["unit"])), ChoiceBasis[row["basis"]]
        )
        for row in rows(Path(__file__).with_name("models"))
    }
