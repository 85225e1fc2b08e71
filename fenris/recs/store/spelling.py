"""Keys of a rec that look like slips of the finger, and would otherwise be kept without a word."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from fenris.core.text import word
from fenris.recs.store.fields import CREATED_KEYS, STATE_KEYS, STATUSES

# Each value's names, of which Fenris writes the first.
NAMES = (
    *STATE_KEYS.values(),
    CREATED_KEYS,
    ("title", "tldr"),
    ("signals_fired",),
    ("drift_score",),
    ("drift_breakdown",),
    ("drift_after",),
    ("outcome_value",),
    ("confidence",),
    ("linked_hypothesis_ids",),
    ("dedupe_key",),
)
SHORTEST = 5  # `data` is no slip for `date`
OTHER_WORDS = frozenset({"tile", "titles", "create", "creates", "created_as", "acted_as"})


def misspelled(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key that is one slip from a key that the file lacks, with that key."""
    for key, meant in _near_misses(tuple(values)):
        value = values[key]
        # `stats` is a word too, so it must hold a status.
        if value and (meant != "status" or word(str(value)) in STATUSES):
            yield key, meant


@lru_cache(maxsize=256)  # a door's files have a few sets of keys among them
def _near_misses(keys: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    known = {name for names in NAMES for name in names}
    lacking = [name for names in NAMES if not set(names) & set(keys) for name in names]
    return tuple(
        (key, name)
        for key in keys
        if key not in known and key not in OTHER_WORDS
        for name in lacking
        if len(name) >= SHORTEST and _is_one_slip(key.replace("_", ""), name.replace("_", ""))
    )


def _is_one_slip(typed: str, meant: str) -> bool:
    """At most a letter more, less or changed, or two that swapped places."""
    while typed and meant and typed[0] == meant[0]:
        typed, meant = typed[1:], meant[1:]
    is_swap = typed[:2] == meant[:2][::-1] and typed[2:] == meant[2:]
    return is_swap or typed[1:] in (meant, meant[1:]) or typed == meant[1:]
