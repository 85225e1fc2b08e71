"""Passwords and tokens: reading one from its setting, recognising one, and hiding one."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote, urlsplit

from fenris.core.decoding import read_text
from fenris.core.problems import BadInput, FenrisError
from fenris.core.settings import SETTINGS_LIMIT, resolve

HIDDEN = "***"
NO_WEB_URL = (
    "it is not a usable URL; write http://host:9090 or http://user:password@host:9090, "
    "and in a password write / as %2F, # as %23, ? as %3F and % as %25"
)
_USUAL_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")  # any other name may be a token
_URL = re.compile(r"://|^\W*[a-z][\w+]+:[/\\]", re.IGNORECASE)  # with one slash too
_LOGIN = re.compile(r"[^:]*:.+@[\w\[/]", re.DOTALL)
_URL_WITH_LOGIN = re.compile(r"/[^/:]*:[^*].*@", re.DOTALL)
_PARAMETER = re.compile(r"(password|passwd|pwd|token|secret|api_?key)\s*=", re.IGNORECASE)


def secret(value: str, base: Path) -> str:
    """Return a setting's value, read from `env:NAME` or `file:PATH` if it says so."""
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


def is_reference(value: str, base: Path) -> bool:
    """Whether a setting surely names a variable or a file, and so is not itself a secret."""
    source, _, name = value.partition(":")
    if source == "env":
        return name in os.environ or bool(_USUAL_VARIABLE.fullmatch(name))
    return source == "file" and os.path.exists(resolve(name, base))


def may_be_secret(text: str) -> bool:
    """Whether text is a URL, `user:password@host` or a connection string.

    Every URL counts, because any part of one can be a token.
    """
    is_path = text.startswith(("/", "~", "."))  # a mounted share's path has both : and @
    is_login = not is_path and _LOGIN.match(text)
    return bool(is_login or _URL.search(text) or _PARAMETER.search(text))


def has_password(text: str) -> bool:
    """Whether text holds a login or a secret parameter. A plain URL does not count."""
    return bool(_URL_WITH_LOGIN.search(text) or _PARAMETER.search(text))


def is_web_url(text: str) -> bool:
    """Whether text is an HTTP URL in which no part of a password can pass for the host."""
    try:
        parts = urlsplit(text)
        _ = parts.port  # raises if a password stands in its place
    except ValueError:
        return False
    host = parts.netloc.rpartition("@")[2]
    is_web = parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:%\[\]-]+", host)
    is_split_wrongly = "@" in f"{parts.path}{parts.query}{parts.fragment}" or " " in parts.path
    return bool(is_web) and not is_split_wrongly


def without(secrets: Iterable[str], message: str) -> str:
    """Hide secrets in the message of a server or a library, which may quote what it was given."""
    spellings = {
        spelling
        for secret in secrets
        for spelling in (secret, unquote(secret), quote(secret, safe=""), quote_plus(secret))
    }
    for spelling in sorted(filter(None, spellings), key=len, reverse=True):
        message = message.replace(spelling, HIDDEN)
    return message
