"""The signals that fired, from the many shapes in which programs list them."""

import re
from collections.abc import Iterator
from typing import Any

from fenris.tables import cells

NO_NAME = frozenset({"", "false", "null", "none"})
NOT_FIRED = NO_NAME | {"no", "n", "f", "off", "0", "0.0"}
FLAG_KEYS = ("fired", "triggered", "active")


def listed(cell: Any) -> list[Any] | dict[str, Any]:
    """A list or a map, which a text column may hold. One value is a list of one."""
    if isinstance(cell, str) and (array := re.fullmatch(r"\{([^:]*)\}", cell)):
        return [name.strip('" ') for name in array[1].split(",")]  # PostgreSQL's array, as text
    found = cells.nested(cell)
    return found if isinstance(found, list | dict) else [found]


def fired(cell: Any, hints: cells.Hints = cells.LONE) -> tuple[str, ...]:
    names = (cells.text(name).strip() for name, said in _entries(listed(cell)) if _is_on(said))
    return tuple(dict.fromkeys(name for name in names if name.lower() not in NO_NAME))


def _entries(signals: list[Any] | dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """Each name, with what is said of it."""
    for item in signals if isinstance(signals, list) else [signals]:
        if not isinstance(item, dict):
            yield item or "", True
        elif "name" in item:
            yield item["name"] or "", item
        elif item is signals or len(item) == 1:
            yield from item.items()


def _is_on(said: Any) -> bool:
    if not isinstance(said, dict):
        return str(said).strip().lower() not in NOT_FIRED
    if flags := [said[key] for key in FLAG_KEYS if key in said]:
        return _is_on(flags[0])
    return str(said.get("value")).lower() != "false"  # a measured 0 can be why it fired
