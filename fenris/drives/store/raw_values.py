"""The values that a SATA reading was worked out from, so that it can be worked out again."""

import json
import zlib
from typing import Any

from fenris.core.state.database import Connection, insert, select


def keep(db: Connection, reading: int, raw: object) -> None:
    packed = zlib.compress(json.dumps(raw, separators=(",", ":")).encode())
    insert(db, "raw_values", {"reading": reading, "packed": packed}, "REPLACE")


def of(db: Connection, reading: int) -> Any:
    """Return the raw values of the reading with this row number, or None if it has none."""
    row = next(select(db, "raw_values", "WHERE reading = :reading", reading=reading), None)
    return json.loads(zlib.decompress(row["packed"])) if row else None
