"""The rows of totals that a spreadsheet has among its records."""

import re
from collections.abc import Mapping
from typing import Any

_LABEL = re.compile(
    r"(?:\S+ )?(?:sub-?)?totals?|(?:sub-?)?totals? \S+|sum|summe|gesamt|average", re.IGNORECASE
)


def is_label(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_LABEL.fullmatch(cell.strip("*: ")))


def is_total(record: Mapping[str, Any], failed: str) -> bool:
    """Of a record whose cell in one column can't be read. SUM is a ticker too, so that cell must
    be the label itself, or be empty."""
    cell = record.get(failed)
    return is_label(cell) if cell else any(map(is_label, record.values()))
