"""`fenris.toml`. A bad setting is a problem with its line, and the others still apply."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fenris.alerts.receivers import receiver_name
from fenris.core import keymap
from fenris.core.decoding import decode, read_bytes
from fenris.core.problems import BadInput, Problem
from fenris.core.secret_settings import holds_secret, take_out, take_out_slips
from fenris.core.secrets import HIDDEN, may_be_secret
from fenris.core.settings import (
    SETTINGS_LIMIT,
    TABLES,
    DoorSettings,
    Loaded,
    Place,
    Settings,
    TableSettings,
    is_door_name,
)
from fenris.recs.rules.rec import STORAGE_DOOR

MISSPELT = "there is no such setting; see docs/settings.md"
# Where tomllib's messages quote a key, which may be a URL.
_QUOTED_KEY = re.compile(r"""\(['"].*['"],?\)|(?<=inline table key ).*""")


def load(path: Path) -> Loaded:
    if not os.path.lexists(path):
        return Loaded(Settings())
    import tomllib

    try:
        decoded = decode(read_bytes(path, SETTINGS_LIMIT))
    except BadInput as error:
        return Loaded(Settings(), (error.within(path),), broken=True)
    text = decoded.text
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return Loaded(Settings(), (_syntax_error(path, text, error),), broken=True)
    settings, faults = _validated(data)
    problems = (
        Problem(str(path), _line_of(text, place), f"{_name(place)}: {cause}")
        for place, cause in faults.items()
    )
    is_secret = holds_secret(settings, path.parent)
    return Loaded(settings, tuple(problems), notices=decoded.notices(path), is_secret=is_secret)


def _syntax_error(path: Path, text: str, error: Exception) -> Problem:
    cause = _QUOTED_KEY.sub("this name", str(error)).partition(" (at ")[0]
    line = None
    if found := re.search(r"\(at line (\d+), column \d+\)$", str(error)):
        line = int(found[1])
    elif str(error).endswith("(at end of document)"):
        line = text.rstrip().count("\n") + 1
    remedy = "write each setting once, as name = 'text', with the quotes"
    effect = "until it is mended, no setting applies and no rec is written"
    message = f"broken TOML ({cause}); {remedy}; {effect}"
    return Problem(str(path), line, message)


def _name(place: Place) -> str:
    match place:
        case ("alerts", "notify", int(index)):
            return receiver_name(index + 1)
    return ".".join(HIDDEN if may_be_secret(part) else part for part in map(str, place))


def _validated(data: dict[str, Any]) -> tuple[Settings, dict[Place, str]]:
    """Drop what is wrong until the rest is right."""
    from pydantic import TypeAdapter, ValidationError

    adapter = TypeAdapter(Settings)
    faults = dict(take_out_slips(data))
    while True:
        try:
            settings = adapter.validate_python(data)
            found = list(_conflicts(settings))
        except ValidationError as error:
            found = [(each["loc"], _cause(each)) for each in error.errors()]
        if not found:
            break
        # One at a time: a value that fits no member of a union is reported once for each.
        place, cause = found[0]
        dropped = _drop(data, place)
        # Taking out a slip can leave its table without a source, which is no second fault.
        if not any(known[: len(dropped)] == dropped for known in faults):
            faults[dropped] = cause
    # A misspelt `read_only` or `database` must not let Fenris write where it should not.
    for place in faults:
        match place:
            case ("doors", str(name), *_) if not may_be_secret(name):
                door = settings.doors.get(name, DoorSettings())
                settings.doors[name] = replace(door, read_only=True)
                faults[place] += "; the door is read-only until then"
            case ("tables", str(name), *_) if name in TABLES:
                settings.tables[name] = TableSettings()
                faults[place] += "; the table is left alone until then"
    return settings, faults


def _cause(error: Any) -> str:
    if error["type"] == "unexpected_keyword_argument":
        return MISSPELT
    if error["type"] == "limits":
        return str(error["msg"])
    if error["type"] == "missing":
        return f"{error['loc'][-1]} is missing; add it"
    expected = re.sub(r"a dictionary or an instance.*|a valid dictionary", "a table", error["msg"])
    return f"{expected.replace('Input should', 'it should')}; correct it"


def _conflicts(settings: Settings) -> Iterator[tuple[Place, str]]:
    for name, door in settings.doors.items():
        if not is_door_name(name):
            yield ("doors", name), "a door's name is a folder's name, with no slash; rename it"
        if name == STORAGE_DOOR and door.database:
            yield ("doors", name, "database"), "Fenris keeps its own recs in files; remove it"
    for name, table in settings.tables.items():
        if table.path and table.database:
            yield ("tables", name), "it has both a path and a database; remove one"
        elif not table.path and not table.database:
            yield ("tables", name), "it has neither a path nor a database; add one"
        elif table.path and table.table:
            yield ("tables", name, "table"), "only a database has tables; remove it"
    for name, size in settings.drives.unit_sizes.items():
        if not size:
            yield ("drives", "units", name), 'it should be a size, like 512 or "32MiB"; correct it'
    for action, cause in keymap.faults(settings.keys).items():
        yield ("keys", action), cause


def _drop(data: Any, place: Place) -> Place:
    """Remove the deepest part of `place` that the data has, and say which that was."""
    key, *deeper = place
    inner = data[key]
    if deeper and isinstance(inner, list | dict):
        keys = range(len(inner)) if isinstance(inner, list) else inner
        if deeper[0] in keys:
            return (key, *_drop(inner, tuple(deeper)))
    take_out(data, key)
    return (key,)


def _line_of(text: str, place: Sequence[str | int]) -> int | None:
    """Where the parts of a dotted name are found, one after the other."""
    position = None
    for key in place:
        name = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(str(key))})["']?\s*[=.\]]""", re.M)
        if found := name.search(text, text.rfind("\n", 0, position or 0) + 1):
            position = found.start(1)
    return None if position is None else text.count("\n", 0, position) + 1
