"""Derive the field table from the newest readings of many drives, or measure how well it does.

    python scripts/field_table.py derive ../shared/drives > fenris/drives/field/endurance.csv
    python scripts/field_table.py measure ../shared/drives

`measure` derives the table from one half of the drives, and scores the other half.
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import field_drives
import panel
from field_drives import history, kind, share
from panel import Row

from fenris.drives.field import endurance
from fenris.drives.field.endurance import SAME_CAPACITY, FieldEntry, Table
from fenris.drives.rules.baseline import IMPLIED_FROM_PERCENT, FieldEndurance, Scope, baseline
from fenris.drives.rules.identity import Kind
from fenris.drives.rules.peers import WORN_PERCENT
from fenris.drives.rules.ranges import RangeBand

DRIVES_NEEDED = {Scope.MODEL: 5, Scope.FAMILY: 3, Scope.CAPACITY: 100}
OWN_BAND_FROM = 15  # drives of a model
# Drives that are worn already understate it, so it lies above their median.
CAPACITY_FILLS = 720
# Outside these multiples of its capacity, a drive's total or its wear was misread.
POSSIBLE_FILLS = RangeBand(10, 200_000)
HEADER = "# Made by scripts/field_table.py. The endurances are multiples of the capacity."


class Group(NamedTuple):
    """The drives behind one entry."""

    scope: Scope
    name: str
    kind: Kind
    capacity: int
    sizes: int
    worn: list[Row]

    @property
    def has_entry(self) -> bool:
        return len(self.worn) >= DRIVES_NEEDED[self.scope]


class Case(NamedTuple):
    row: Row
    expected: FieldEndurance

    @property
    def own(self) -> float:
        """The drive's own endurance. One at 0% has at least what 1% would imply."""
        return 100 * (self.row.written or 0) / max(self.row.percent_used or 0, 1)


def fills(row: Row) -> float:
    """Return the endurance that a worn drive implies, as a multiple of its capacity."""
    return 100 * (row.written or 0) / (row.percent_used or 1) / (row.capacity or 1)


def is_worn(row: Row) -> bool:
    is_readable = row.percent_used in WORN_PERCENT and bool(row.capacity)
    return is_readable and POSSIBLE_FILLS.low <= fills(row) <= POSSIBLE_FILLS.high


def by_size(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Group the rows by capacity, since one name can cover several with different endurances."""
    group: list[Row] = []
    for row in sorted(rows, key=_capacity):
        if group and _capacity(row) > SAME_CAPACITY * _capacity(group[0]):
            yield group
            group = []
        group.append(row)
    yield group


def _capacity(row: Row) -> int:
    return row.capacity or 0


def groups(rows: Iterable[Row]) -> Iterator[Group]:
    named = defaultdict(list)
    for row in filter(_capacity, rows):
        for scope, name in endurance.keys(row.model, row.capacity, kind(row)):
            named[scope, name, row.interface].append(row)
    for (scope, name, _), alike in sorted(named.items()):
        sizes = list(by_size(alike)) if scope is Scope.MODEL else [alike]
        for size in sizes:
            capacity = statistics.median_low(map(_capacity, size)) if scope is Scope.MODEL else 0
            worn = list(filter(is_worn, size))
            yield Group(scope, name, kind(size[0]), capacity, len(sizes), worn)


def deciles(values: Sequence[float]) -> RangeBand:
    cuts = statistics.quantiles(values, n=10)
    return RangeBand(cuts[0], cuts[-1])


def shared_bands(entered: Sequence[Group]) -> dict[tuple[Scope, bool], RangeBand]:
    """Return how far a drive lies from the median of the others, by scope and server use.

    Only the drives that a scope serves count, which are those with no narrower entry.
    """
    served: set[str] = set()
    ratios = defaultdict(list)
    for group in sorted(entered, key=lambda group: list(Scope).index(group.scope)):
        values = list(map(fills, group.worn))
        for at, row in enumerate(group.worn):
            if row.drive not in served and not _has_own_band(group):
                others = statistics.median(values[:at] + values[at + 1 :])
                ratios[group.scope, group.kind.is_server].append(values[at] / others)
            served.add(row.drive)
    return {key: deciles(found) for key, found in ratios.items()}


def _has_own_band(group: Group) -> bool:
    return group.scope is Scope.MODEL and len(group.worn) >= OWN_BAND_FROM


def derive(rows: Iterable[Row]) -> Iterator[FieldEntry]:
    entered = [group for group in groups(rows) if group.has_entry]
    bands = shared_bands(entered)
    for group in entered:
        values = list(map(fills, group.worn))
        median = statistics.median(values)
        if _has_own_band(group):
            low, high = deciles(values)
        else:
            low, high = (median * end for end in bands[group.scope, group.kind.is_server])
        if group.scope is Scope.CAPACITY:
            median = CAPACITY_FILLS
        yield FieldEntry(
            scope=group.scope,
            name=group.name,
            interface=group.kind.interface,
            capacity=group.capacity,
            sizes=group.sizes,
            reports=len(values),
            low=round(low),
            median=round(median),
            high=round(high),
        )


def write(rows: Sequence[Row]) -> None:
    print(f"{panel.CREDIT}{HEADER}")
    for line in (FieldEntry._fields, *derive(rows)):
        print(*line, sep=",")


def expected(table: Table, row: Row) -> FieldEndurance | None:
    entry = endurance.look_up(table, row.model, row.capacity, kind(row))
    return entry.endurance(row.capacity) if entry else None


def fitted(rows: Iterable[Row]) -> Table:
    entries = defaultdict(list)
    for entry in derive(row for row in rows if not panel.is_held_out(row.drive)):
        entries[entry.scope, entry.name].append(entry)
    return lambda scope, name: entries[scope, name]


def _is_young(row: Row) -> bool:
    return row.written is not None and (row.percent_used or 0) < IMPLIED_FROM_PERCENT


def _endurance_used(table: Table, row: Row) -> FieldEndurance | None:
    found = expected(table, row)
    return found if baseline(history(row), None, found) else None


def _is_blind(case: Case) -> bool:
    """Return whether the drive wrote so much that it would be worn even at the high end."""
    enough = case.expected.high * WORN_PERCENT.start / 100
    return case.row.percent_used is not None and (case.row.written or 0) >= enough


def _score(cases: Sequence[Case]) -> str:
    inside = share([case.expected.low <= case.own <= case.expected.high for case in cases])
    width = statistics.median(case.expected.high / case.expected.low for case in cases)
    ratios = [case.own / case.expected.median for case in cases]
    low, high = panel.interval(ratios, statistics.median)
    middle = f"{statistics.median(ratios):.2f} ({low:.2f}-{high:.2f})"
    return f"inside {inside}; width {width:.1f}x; own over field {middle}"


def measure(folder: Path) -> None:
    trusted = field_drives.trusted(folder)
    table = fitted(trusted)
    everyone = [row for row in panel.population(folder / "panel") if panel.is_held_out(row.drive)]
    young = {row: _endurance_used(table, row) for row in everyone if _is_young(row)}
    print("Young drives that get an endurance")
    for each in sorted({kind(row) for row in young}):
        found = [entry for row, entry in young.items() if kind(row) == each]
        print(f"  {each.in_words}: {share([entry is not None for entry in found])}")
        for scope in Scope:
            print(f"    {scope}: {share([bool(e and e.scope is scope) for e in found])}")
    outlast = [row for row, entry in young.items() if not entry and expected(table, row)]
    spent = [row for row, entry in young.items() if entry and (row.written or 0) >= entry.median]
    print(f"  of {len(young)}: {len(outlast)} outlast their entry, {len(spent)} have used it up")
    held_out = [row for row in trusted if panel.is_held_out(row.drive)]
    cases = [Case(row, entry) for row in held_out if (entry := expected(table, row))]
    choices: dict[str, Callable[[Case], bool]] = {
        "Worn drives": lambda case: is_worn(case.row),
        "Drives chosen by their writes alone": _is_blind,
    }
    for title, is_chosen in choices.items():
        print(title)
        for scope in Scope:
            chosen = [case for case in cases if case.expected.scope is scope and is_chosen(case)]
            print(f"  {scope}: {_score(chosen)}")
            for each in sorted({kind(case.row) for case in chosen}):
                alike = [case for case in chosen if kind(case.row) == each]
                print(f"    {each.in_words}: {_score(alike)}")


if __name__ == "__main__":
    command, shared = sys.argv[1], Path(sys.argv[2])
    if command == "derive":
        write(field_drives.trusted(shared))
    else:
        measure(shared)
