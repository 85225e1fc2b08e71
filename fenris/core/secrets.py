"""Telling text that may hold a password or a token, and taking known ones out of a message."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

HIDDEN = "***"
_URL = re.compile(r"://|^\W*[a-z][\w+]+:[/\\]", re.IGNORECASE)  # with one slash too
_LOGIN = re.compile(r"[^:]*:.+@[\w\[/]", re.DOTALL)
_URL_WITH_LOGIN = re.compile(r"/[^/:]*:[^*].*@", re.DOTALL)
_PARAMETER = re.compile(r"(password|passwd|pwd|token|secret|api_?key)\s*=", re.IGNORECASE)


def may_be_secret(text: str) -> bool:
    """Whether it is a URL, `user:password@host` or a connection string. Any URL may be: a
    token can be any part of it."""
    is_path = text.startswith(("/", "~", "."))  # a mounted share's has both : and @
    is_login = not is_path and _LOGIN.match(text)
    return bool(is_login or _URL.search(text) or _PARAMETER.search(text))


def has_password(text: str) -> bool:
    """For text that may rightly be a URL."""
    return bool(_URL_WITH_LOGIN.search(text) or _PARAMETER.search(text))


def without(secrets: Iterable[str], message: str) -> str:
    """For the words of a server or a library, which may quote what it was given."""
    spellings = {
        spelling
        for secret in secrets
        for spelling in (secret, unquote(secret), quote(secret, safe=""), quote_plus(secret))
    }
    for spelling in sorted(filter(None, spellings), key=len, reverse=True):
        message = message.replace(spelling, HIDDEN)
    return message
