"""Who wrote the bytes, for the record: each drive's total between two snapshots, by writer."""

from collections import Counter, defaultdict

from fenris.writers.rules.claims import (
    ByDrive,
    WriterClaim,
    cut_to,
    granted,
    group_totals,
    possible_places,
    run_claims,
)
from fenris.writers.rules.counters import (
    NO_DRIVE,
    ROOT,
    Snapshot,
    drive_growth,
    group_growth,
    nearest,
    process_growth,
)
from fenris.writers.rules.shares import UNATTRIBUTED, Writer


def attribute(before: Snapshot, after: Snapshot) -> dict[str, list[Writer]]:
    """Each drive's writers add up to its total. Those whose drive is not known are under
    NO_DRIVE, and their bytes are also among those that the drives leave unnamed."""
    totals = drive_growth(before, after)
    own = _within(totals, group_growth(before, after))
    claims = defaultdict(list, run_claims(before, after, own, group_totals(before)))
    anywhere = possible_places(after, totals)
    for pid, growth in process_growth(before.processes, after.processes).items():
        process = after.processes[pid]
        path = nearest(process.group, after.groups)
        written = growth.bytes(process)
        if written > 0 and process.name != after.groups[path].name:
            claims[path].append(WriterClaim(process.name, written, process.places or anywhere))

    named: ByDrive = defaultdict(Counter)
    estimated: set[str] = set()
    unclaimed = sum(totals.values())
    for path, room in own.items():
        given = granted(claims[path], room)
        for drive, names in given.items():
            named[drive].update(names)
            estimated.update(names)
            unclaimed -= names.total() if drive != NO_DRIVE else 0
        for drive, written in room.items():
            rest = written - given.get(drive, Counter()).total()
            named[drive][after.groups[path].name or UNATTRIBUTED] += max(0, rest)
    # Groups on a stripe and processes on no known drive draw on the same bytes.
    named[NO_DRIVE] = cut_to(unclaimed, named[NO_DRIVE])
    return {
        drive: [Writer(name, n, name in estimated) for name, n in (+named[drive]).most_common()]
        for drive in (*totals, NO_DRIVE)
    }


def _within(totals: dict[str, int], own: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """The groups' growth, cut to what the drives took. The root gets the rest."""
    within: dict[str, Counter[str]] = defaultdict(Counter)
    for drive, total in totals.items():
        shares = cut_to(total, {path: counts[drive] for path, counts in own.items()})
        for path, written in shares.items():
            within[path][drive] = written
        within[ROOT][drive] = total - shares.total()
    unplaced = {path: counts[NO_DRIVE] for path, counts in own.items()}
    for path, written in cut_to(within[ROOT].total(), unplaced).items():
        within[path][NO_DRIVE] = written
    return within
