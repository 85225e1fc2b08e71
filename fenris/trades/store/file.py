"""Saving trades in a file, in the file's own dialect."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from fenris.core import files
from fenris.core.decoding import decode, read_bytes
from fenris.core.problems import BadInput, FenrisError
from fenris.core.text import word
from fenris.core.times import iso
from fenris.tables.columns import Column
from fenris.tables.files import TABLE_LIMIT, is_packed
from fenris.tables.json_rows import is_array
from fenris.tables.table import Table
from fenris.tables.writing import Cell, with_rows, without_rows
from fenris.trades.rules.trade import Trade
from fenris.trades.store.changes import Row, SavedTrades, check_unchanged, unreadable
from fenris.trades.store.table import trades


def save(
    path: Path,
    columns: Sequence[Column],
    rows: Sequence[Row],
    seen: Mapping[str, Trade],
    removing: Sequence[str] = (),
) -> SavedTrades:
    """Its caller holds the write lock, as does the caller of its undo."""
    ours = {column.name for column in columns}
    others = dict.fromkeys(name for row in rows for name in row if name not in ours)
    try:
        data = read_bytes(path, TABLE_LIMIT) if path.exists() else None
        if is_packed(path, data or b""):
            raise _not_written("a workbook or a compressed file", "CSV")
        decoded = decode(data or b"")
        if is_array(decoded.text):
            raise _not_written("a JSON array", "JSON Lines, one object on each line,")
        _check_others(decoded.text, columns, others)
        columns = [*columns, *map(Column, others)]
        text, ids = _changed(decoded.text, columns, rows, seen, "json" in path.suffix.lower())
        text, removed = _without(text, columns, removing, seen) if removing else (text, "")
        written = decoded.encode(text)
    except BadInput as error:
        raise FenrisError(str(error.within(path))) from error
    files.check_writable(path)
    files.replace(path, written, expected=data)
    return SavedTrades(ids, partial(_restore, path, data, written), removed=removed)


def _not_written(kind: str, instead: str) -> BadInput:
    remedy = f"make the change there yourself, or keep the trades as {instead} in its place"
    return BadInput(f"Fenris reads {kind}, but does not write to one; {remedy}")


def _changed(
    text: str,
    columns: Sequence[Column],
    rows: Sequence[Row],
    seen: Mapping[str, Trade],
    json_lines: bool,
) -> tuple[str, list[str]]:
    before, table = _read(text, columns)
    taken = {*table.line_of, *(row.get("id") for row in rows)}
    free = (f"t{number}" for number in count(len(before) + 1) if f"t{number}" not in taken)
    ids = [str(row.get("id") or next(free)) for row in rows]
    edits = []
    for id_, row in zip(ids, rows, strict=True):
        if id_ in table.line_of and id_ not in before:
            raise unreadable(id_)
        check_unchanged(id_, before.get(id_), seen.get(id_))
        edits.append((table.line_of.get(id_), _cells({**row, "id": id_})))
    text = with_rows(text, columns, edits, json_lines)
    # Read back before it is written: each row must count, and no other may change.
    after, table = _read(text, columns)
    saved = {id_: after[id_] for id_ in ids if id_ in after}
    if len(saved) < len(ids) or after != before | saved:
        cause = table.problems[-1].message if table.problems else "other rows would change"
        raise BadInput(f"the trade can't be written: {cause}")
    return text, ids


def _without(
    text: str, columns: Sequence[Column], ids: Sequence[str], seen: Mapping[str, Trade]
) -> tuple[str, str]:
    before, table = _read(text, columns)
    for id_ in ids:
        check_unchanged(id_, before.get(id_), seen[id_])
    text, removed = without_rows(text, columns, [table.line_of[id_] or 0 for id_ in ids])
    if _read(text, columns)[0] != {id_: each for id_, each in before.items() if id_ not in ids}:
        remedy = "if two rows share its id, give each its own"
        raise BadInput(f"other rows would be read otherwise without the trade; {remedy}")
    return text, removed


def _check_others(text: str, columns: Sequence[Column], others: Iterable[str]) -> None:
    """A cell of the user's own must not land in a column that Fenris reads."""
    own = set(map(word, others))
    for heading in _read(text, columns)[1].account.headings if own else ():
        if heading.column and word(heading.text) in own:
            raise BadInput(f"{heading.text} is its name for {heading.column}; give it as that")


def _cells(row: Row) -> dict[str, Cell]:
    return {name: iso(cell) if isinstance(cell, datetime) else cell for name, cell in row.items()}


def _read(text: str, columns: Sequence[Column]) -> tuple[dict[str, Trade], Table]:
    table = Table.parse("", columns, text)
    return {trade.id: trade for trade in trades(table)}, table


def _restore(path: Path, data: bytes | None, written: bytes) -> None:
    with files.explained(path):
        if path.read_bytes() != written:
            raise FenrisError(f"{path} has changed since; edit the trade instead")
        files.check_writable(path)
        if data is None:
            path.unlink()
        else:
            files.replace(path, data, expected=written)
