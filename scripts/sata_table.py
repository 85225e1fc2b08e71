"""Derive the table of SATA units from many smartctl reports, or measure how well they are read.

    python scripts/sata_table.py derive reports.tar.xz > fenris/drives/sata/models.csv
    python scripts/sata_table.py measure reports.tar.xz expected.tsv

The archive has text reports under sata/. expected.tsv has the columns file, bytes and percent.
`measure` splits the reports by a hash of their names, derives the table from the tuning half, and
scores the other half.
"""

import collections
import csv
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from panel import CREDIT, is_held_out, sata_reports

from fenris.core.figures import GIB
from fenris.drives.sata import report as ata
from fenris.drives.sata.choice import SECTORS_WRITTEN, AtaEvidence, ChoiceBasis, Counter
from fenris.drives.sata.models import Likeness, Table, UnitEntry, UnitKey, keys

# Makers change the controller under one model's name, so a model takes more reports, all of one
# layout.
AGREEMENTS_NEEDED = {
    Likeness.LAYOUT: 1,
    Likeness.FIRMWARE: 1,
    Likeness.MODEL: 3,
    Likeness.OUTLINE: 3,
}
LONE_WITNESSES_NEEDED = 2
SHARE_ALLOWED = 0.02
POINTS_ALLOWED = 1
HEADER = "# Made by scripts/sata_table.py. `unit` is in bytes."


class Figures(NamedTuple):
    total: int | None
    used: int | None


def derive(reports: Iterable[AtaEvidence]) -> Table:
    """Return a table with an entry for each key whose drives all count alike.

    Lone witnesses count only in a layout of which no report has two witnesses.
    """
    agreed: dict[UnitKey, list[Counter]] = collections.defaultdict(list)
    lone: dict[UnitKey, list[Counter]] = collections.defaultdict(list)
    layouts: dict[UnitKey, set[UnitKey]] = collections.defaultdict(set)
    for evidence in reports:
        layout, *others = keys(evidence)
        for key in others:
            layouts[key].add(layout)
        choice = ata.interpret(evidence, table={}).ata.choice
        if choice.counters and choice.counters[0].name != SECTORS_WRITTEN:
            votes = agreed if choice.basis == ChoiceBasis.AGREEMENT else lone
            for key in keys(evidence):
                votes[key].append(choice.counters[0])
    table = {}
    for key, seen in agreed.items():
        is_mixed = len(set(seen)) > 1 or (key.kind == Likeness.MODEL and len(layouts[key]) > 1)
        if not is_mixed and len(seen) >= AGREEMENTS_NEEDED[key.kind]:
            table[key] = UnitEntry(seen[0], ChoiceBasis.MODEL)
    for key, seen in lone.items():
        is_new_layout = key.kind == Likeness.LAYOUT and key not in agreed
        if is_new_layout and len(set(seen)) == 1 and len(seen) >= LONE_WITNESSES_NEEDED:
            table[key] = UnitEntry(seen[0], ChoiceBasis.ONE_WITNESS)
    return {key: entry for key, entry in table.items() if not _is_implied(key, table)}


def _is_implied(key: UnitKey, table: Table) -> bool:
    model = UnitKey(Likeness.MODEL, key.text.partition(" ")[0])
    return key.kind == Likeness.FIRMWARE and table.get(model) == table[key]


def write(table: Table) -> None:
    print(f"{CREDIT}{HEADER}\nkind,key,value,unit,basis")
    for key, entry in sorted(table.items()):
        print(*key, *entry.counter, entry.basis.name, sep=",")


def without_statistics(evidence: AtaEvidence) -> AtaEvidence:
    return evidence._replace(statistics={})


def without_attributes(evidence: AtaEvidence) -> AtaEvidence:
    return evidence._replace(attributes=[])


VIEWS: dict[str, Callable[[AtaEvidence], AtaEvidence]] = {
    "whole": lambda evidence: evidence,
    "no statistics": without_statistics,
    "no attributes": without_attributes,
}


def figures(evidence: AtaEvidence, table: Table | None) -> Figures:
    found = ata.interpret(evidence, table).ata
    return Figures(found.counter(found.choice), found.percent_used(found.choice))


def labels(path: str) -> dict[str, Figures]:
    with open(path, encoding="utf-8", newline="") as file:
        return {
            row["file"]: Figures(*(int(row[n]) if row[n] else None for n in ("bytes", "percent")))
            for row in csv.DictReader(file, delimiter="\t")
        }


def settled(reports: Mapping[str, AtaEvidence]) -> dict[str, Figures]:
    """Return the figures on which two witnesses agree, which the other views must find with one."""
    found = {}
    for name, evidence in reports.items():
        choice, (total, used) = ata.interpret(evidence, {}).ata.choice, figures(evidence, {})
        found[name] = Figures(
            total if choice.basis == ChoiceBasis.AGREEMENT else None,
            used if choice.wear_basis == ChoiceBasis.AGREEMENT else None,
        )
    return found


def score(found: Mapping[str, Figures], truth: Mapping[str, Figures], field: str) -> str:
    tally = collections.Counter[str]()
    for name in found.keys() & truth.keys():
        value, expected = getattr(found[name], field), getattr(truth[name], field)
        if expected is None:
            continue
        allowed = max(GIB, SHARE_ALLOWED * expected) if field == "total" else POINTS_ALLOWED
        if value is None:
            tally["unknown"] += 1
        else:
            tally["right" if abs(value - expected) <= allowed else "wrong"] += 1
    return ", ".join(f"{tally[verdict]} {verdict}" for verdict in ("right", "wrong", "unknown"))


def measure(reports: Mapping[str, AtaEvidence], labelled: Mapping[str, Figures]) -> Iterator[str]:
    table = derive(evidence for name, evidence in reports.items() if not is_held_out(name))
    held_out = {name: evidence for name, evidence in reports.items() if is_held_out(name)}
    agreed = settled(held_out)
    yield f"{len(held_out)} held out; {len(table)} entries from the rest"
    for view, hide in VIEWS.items():
        found = {name: figures(hide(evidence), table) for name, evidence in held_out.items()}
        for field in Figures._fields:
            given = sum(getattr(each, field) is not None for each in found.values())
            yield (
                f"{view}, {field}: given for {given / len(found):.1%}; "
                f"labels: {score(found, labelled, field)}; "
                f"two witnesses: {score(found, agreed, field)}"
            )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["derive", archive]:
            write(derive(sata_reports(archive).values()))
        case ["measure", archive, expected]:
            print(*measure(sata_reports(archive), labels(expected)), sep="\n")
        case _:
            sys.exit(__doc__)
