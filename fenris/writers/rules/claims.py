"""Which drive a writer's bytes went to, and how many of a group's bytes a writer may claim."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from fenris.writers.rules.counters import (
    NO_DRIVE,
    UNKNOWN,
    Place,
    Run,
    Snapshot,
    nearest,
    parent_of,
)

# The rest of a writer's bytes may still wait in memory.
ARRIVED_SHARE = 0.5

ByDrive = dict[str, Counter[str]]  # bytes by drive, then by writer


class WriterClaim(NamedTuple):
    name: str
    bytes: int
    places: Collection[Place]  # where they may have gone


def possible_places(snapshot: Snapshot, drives: Iterable[str]) -> set[Place]:
    """Where a writer with no file to go by may have written: to a file system, or to one of these
    drives that has none."""
    mounted = {drive for place in snapshot.places for drive in place}
    return {*snapshot.places, *((drive,) for drive in drives if drive not in mounted)}


def only_place(places: Collection[Place]) -> Place:
    return next(iter(places)) if len(places) == 1 else UNKNOWN


def granted(claims: Iterable[WriterClaim], room: Counter[str]) -> ByDrive:
    """Each claim on its one drive, or else on NO_DRIVE, cut to what the drives took: `room`."""
    asked: ByDrive = defaultdict(Counter)
    for claim in claims:
        places = claim.places
        if len(places) > 1:
            places = [place for place in places if _could_take(place, claim.bytes, room)]
        for drive in only_place(places) or (NO_DRIVE,):
            asked[drive][claim.name] += claim.bytes
    unplaced = asked.pop(NO_DRIVE, Counter())
    given = {drive: cut_to(room[drive], names) for drive, names in asked.items()}
    left = room.total() - sum(names.total() for names in given.values())
    return given | {NO_DRIVE: cut_to(left, unplaced)}


def _could_take(place: Place, count: int, room: Counter[str]) -> bool:
    taken = min((room[drive] for drive in place), default=room.total())
    return taken >= ARRIVED_SHARE * count


def cut_to(limit: int, counts: Mapping[str, int]) -> Counter[str]:
    """The counts, in proportion, so that they add up to `limit` at most."""
    whole = max(limit, sum(counts.values()), 1)
    return +Counter({key: count * limit // whole for key, count in counts.items()})


def run_claims(
    before: Snapshot, after: Snapshot, own: Mapping[str, Counter[str]], counted: Mapping[str, int]
) -> dict[str, list[WriterClaim]]:
    """By slice: what its ended services wrote beyond what was `counted` for their groups."""
    claims = defaultdict(list)
    earlier = dict(counted)
    for run in after.runs:
        holder = nearest(parent_of(run.group), after.groups)
        room = own.get(holder, Counter())
        written = run.written
        if _has_gone(run, before, after):
            written -= earlier.pop(run.group, 0)
        # systemd adds up all devices, and so counts a stacked one's bytes more than once.
        if (written := min(written, room.total())) > 0:
            places = possible_places(after, filter(None, room))
            claims[holder].append(WriterClaim(run.name, written, places))
    return claims


def _has_gone(run: Run, before: Snapshot, after: Snapshot) -> bool:
    then, now = before.groups.get(run.group), after.groups.get(run.group)
    return then is None or now is None or then.inode != now.inode


def group_totals(snapshot: Snapshot) -> Counter[str]:
    """As systemd reckons them: over all devices."""
    return Counter(
        {
            path: sum(group.written.values()) + sum(group.stacked.values())
            for path, group in snapshot.groups.items()
        }
    )
