"""The settings that hold secrets: reading one, and keeping secrets out of all the others.

Messages quote the other settings freely and the cache keeps them, since `take_out_slips` has
seen them first. A secret setting is never quoted, and never cached."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenris.core.decoding import read_text
from fenris.core.problems import BadInput, FenrisError
from fenris.core.secrets import has_password, may_be_secret
from fenris.core.settings import SETTINGS_LIMIT, Place, Settings, resolve

WHERE_URLS_GO = "a URL goes in `database`, drives.prometheus or alerts.notify"
IN_A_VALUE = f"it looks like a URL or a password, so it is not used or shown; {WHERE_URLS_GO}"
IN_A_NAME = f"its name looks like a URL or a password, so it is not used or shown; {WHERE_URLS_GO}"
NO_VARIABLE = "env: takes the name of a variable, as in env:MY_URL; before a URL, remove env:"
NO_FILE = "file: takes the path of a file that holds the URL; before a URL, remove file:"
NO_RECEIVER = "it is not a URL; write it like tgram://TOKEN/CHAT, or as env:NAME or file:PATH"
_VARIABLE = re.compile(r"[\w.-]+")
_USUAL_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")  # any other name may be a token


def secret(value: str, base: Path) -> str:
    """A setting's value, from `env:NAME` or `file:PATH` if it says so."""
    source, _, name = value.partition(":")
    if source == "env":
        if not os.environ.get(name):
            variable = f"${name}" if _USUAL_VARIABLE.fullmatch(name) else "the variable after env:"
            remedy = "set it, or use file:PATH, which a timer can read too"
            raise FenrisError(f"{variable} is not set; {remedy}")
        return os.environ[name].strip()
    if source == "file":
        try:
            return read_text(resolve(name, base), SETTINGS_LIMIT).strip()
        except BadInput as error:
            raise FenrisError(f"the file after file: {error}") from error
    return value


def holds_secret(settings: Settings, base: Path) -> bool:
    """Whether they may: what follows `env:` or `file:` is known to be a name once it is found."""
    doors, tables = settings.doors.values(), settings.tables.values()
    values = [settings.drives.prometheus, *settings.alerts.notify]
    values += [door.database for door in doors] + [table.database for table in tables]
    is_literal = not all(_is_reference(value, base) for value in values if value)
    return is_literal or any("://" in f"{door.match}{door.exclude}" for door in doors)


def _is_reference(value: str, base: Path) -> bool:
    source, _, name = value.partition(":")
    if source == "env":
        return name in os.environ or bool(_USUAL_VARIABLE.fullmatch(name))
    return source == "file" and os.path.exists(resolve(name, base))


def take_out_slips(data: Any, within: Place = ()) -> Iterator[tuple[Place, str]]:
    """Removes each from what TOML gave, and says where it was and what was wrong."""
    if not isinstance(data, dict | list):
        return
    for key, value in list(data.items() if isinstance(data, dict) else enumerate(data)):
        place = (*within, key)
        if cause := _slip(place, value):
            yield place, cause
            take_out(data, key)
        else:
            yield from take_out_slips(value, place)


def take_out(data: Any, key: str | int) -> None:
    if isinstance(data, dict):
        del data[key]
    else:
        data[key] = ""  # the others keep their numbers


def _slip(place: Place, value: object) -> str | None:
    if may_be_secret(str(place[-1])):
        return IN_A_NAME
    if not isinstance(value, str):
        return None
    match place:
        case ("doors" | "tables", _, "database") | ("drives", "prometheus"):
            return _slip_in_secret(place, value)
        case ("alerts", "notify", _):
            return _slip_in_secret(place, value)
        case ("alerts", "notify"):
            return 'it should be a list; write notify = ["URL"]'
        case (*_, "password"):
            return "a password is no setting of its own; put it in the URL, as user:password@host"
        case ("doors", _, "match" | "exclude", _, *_):  # a column may well hold links
            return IN_A_VALUE if has_password(value) else None
    return IN_A_VALUE if may_be_secret(value) else None


def _slip_in_secret(place: Place, value: str) -> str | None:
    """A database's URL is checked on connecting, since its parser is slow to import."""
    source, _, name = value.partition(":")
    if source == "env":
        return None if _VARIABLE.fullmatch(name) else NO_VARIABLE
    if source == "file":
        is_url = may_be_secret(name) or (name.startswith("//") and has_password(value))
        return NO_FILE if is_url else None
    if place[0] == "alerts" and "://" not in value:
        return NO_RECEIVER
    if place[0] == "drives" and value:
        from fenris.drives.fleet import prometheus_url

        try:
            prometheus_url.parse(value)
        except FenrisError as error:
            return str(error)
    return None
