"""Bringing a copy of a PostgreSQL query's rows up to date, by fetching only those that differ.

A row is known by the hash of its cells, so it needs no key and no `updated_at`. The server is asked
for ever more detail, and only where its answer differs from the copy's:

1. the count and the sum of all hashes
2. the same for each bucket of hashes
3. the hashes in the buckets that differ
4. the rows whose hashes are new
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import isqrt
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from fenris.databases.connections import raw

HASH_BITS = 60  # it fits a bigint, and is never negative

Cells = tuple[Any, ...]


class HashedRows(NamedTuple):
    hashes: tuple[int, ...] = ()
    cells: tuple[Cells, ...] = ()  # for each hash, its row


def updated(connection: sa.Connection, query: sa.Select[Any], known: HashedRows) -> HashedRows:
    """`known` itself if nothing has changed. The transaction must keep to one snapshot."""
    hash_ = _hash(query)
    hashes = query.with_only_columns(hash_.label("h")).subquery("t").c.h
    total, checksum = connection.execute(sa.select(*_tally(hashes))).one()
    if (total, checksum or 0) == (len(known.hashes), sum(known.hashes)):
        return known
    whole = query.add_columns(hash_)
    if known.hashes:
        wanted = _current_hashes(connection, hashes, total, known.hashes)
        cells = dict(zip(known.hashes, known.cells, strict=True))
        if new := wanted.keys() - cells.keys():
            fetched = _fetch(connection, whole.where(_among(hash_, new)))
            cells.update(zip(fetched.hashes, fetched.cells, strict=True))
        found = tuple(each for each in cells for _ in range(wanted[each]))
        if (len(found), sum(found)) == (total, checksum or 0):
            return HashedRows(found, tuple(cells[each] for each in found))
    # There was no copy, or this is a view that answers differently each time.
    return _fetch(connection, whole)


def _current_hashes(
    connection: sa.Connection, hashes: sa.ColumnElement[int], total: int, known: Sequence[int]
) -> Counter[int]:
    """How often the server has each hash."""
    # With this many, listing the buckets costs about as much as listing those that differ.
    buckets = isqrt(total * max(1, abs(total - len(known)))) + 1
    bucket = hashes % sa.literal_column(str(buckets), sa.Integer)
    tallies = connection.execute(sa.select(bucket, *_tally(hashes)).group_by(bucket))
    ours: dict[int, list[int]] = {}
    for each in known:
        ours.setdefault(each % buckets, []).append(each)
    current, differing = Counter[int](), []
    for number, count, checksum in tallies:
        own = ours.get(number, [])
        if (count, checksum) == (len(own), sum(own)):
            current.update(own)
        else:
            differing.append(number)
    current.update(connection.scalars(sa.select(hashes).where(_among(bucket, differing))))
    return current


def _fetch(connection: sa.Connection, query: sa.Select[Any]) -> HashedRows:
    rows = connection.execute(query).all()
    cells = tuple(tuple(map(_plain, row[:-1])) for row in rows)
    return HashedRows(tuple(row[-1] for row in rows), cells)


def _hash(query: sa.Select[Any]) -> sa.ColumnElement[int]:
    digest = sa.func.md5(sa.cast(sa.func.row(*query.selected_columns), sa.Text))
    in_hex = sa.literal_column("'x'", sa.Text).concat(digest)
    return sa.cast(sa.cast(in_hex, postgresql.BIT(HASH_BITS)), sa.BigInteger)


def _tally(hashes: sa.ColumnElement[int]) -> tuple[sa.ColumnElement[int], sa.ColumnElement[int]]:
    return sa.func.count(), sa.func.sum(hashes)


def _among(value: sa.ColumnElement[int], numbers: Iterable[int]) -> sa.ColumnElement[bool]:
    """One array, since a statement takes only so many parameters."""
    return value == sa.any_(raw("{" + ",".join(map(str, numbers)) + "}"))


def _plain(value: object) -> object:
    """What the cache can hold. As text, a time or a uuid reads the same, and finds its row."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value if isinstance(value, str | int | float | None) else str(value)
