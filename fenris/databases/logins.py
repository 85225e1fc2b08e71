"""Backing off from a server that refuses a login: trying on and on gets an address banned."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fenris.core.problems import FenrisError, LoginRefused, Unreachable
from fenris.core.times import HOUR, moment_at, seconds
from fenris.core.workspace import Workspace
from fenris.databases import refusals
from fenris.databases.refusals import Refusal

if TYPE_CHECKING:
    from fenris.databases.urls import Address

FIRST_WAIT = HOUR // 4
LONGEST_WAIT = 8 * HOUR
# Of a password's hash: enough to notice a change, and far too few to find the password by.
SECRET_DIGITS = 4


class Logins:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.unsaved: dict[str, Refusal | None] = {}  # None: accepted again

    def save(self) -> None:
        """Store the refusals and acceptances so far, so that other processes know of them."""
        if news := dict(self.unsaved):
            with contextlib.suppress(FenrisError):  # then this process still backs off
                with self._workspace.state.writing() as db:
                    refusals.save(db, news, seconds(self._workspace.now()))
                for login in news:
                    del self.unsaved[login]

    @contextlib.contextmanager
    def attempt(self, address: "Address", *, may_retry: bool) -> Iterator[None]:
        """Raises in place of a login that has been refused. Only a caller that will save the
        result tries it again: a status bar can't, and would try every few seconds."""
        login, now = self._login(address), seconds(self._workspace.now())
        last = (self._saved() | self.unsaved).get(login)
        if last and (not may_retry or last.at <= now < _next_try(last)):
            raise FenrisError(_explained(last))
        try:
            yield
        except LoginRefused as error:
            tries = (last.tries if last else 0) + 1 if may_retry else 0
            self.unsaved[login] = refusal = Refusal(str(error), now, tries)
            raise FenrisError(_explained(refusal)) from error
        except FenrisError as error:
            if last and not isinstance(error, Unreachable):  # which is how a ban looks
                self.unsaved[login] = None
            raise
        if last:
            self.unsaved[login] = None

    def _login(self, address: "Address") -> str:
        """It changes with the settings, and with the password wherever that is."""
        passfile = address.url.query.get("passfile") or os.environ.get("PGPASSFILE", "~/.pgpass")
        files = self._workspace.settings_file, Path(os.path.expanduser(str(passfile)))
        place = digest(address.without_secrets, *map(_saved_at, files))
        secret = digest(place, address.secrets, os.environ.get("PGPASSWORD"))
        return f"{place} {secret[:SECRET_DIGITS]}"

    def _saved(self) -> dict[str, Refusal]:
        try:
            with self._workspace.state.reading(tolerant=True) as db:
                return refusals.load(db)
        except FenrisError:
            return {}  # the Report lists that problem


def _next_try(refusal: Refusal) -> int:
    wait = min(FIRST_WAIT << (refusal.tries - 1), LONGEST_WAIT) if refusal.tries else 0
    return refusal.at + wait


def _explained(refusal: Refusal) -> str:
    if not refusal.tries:
        return refusal.cause
    when = f"{moment_at(_next_try(refusal)).astimezone():%Y-%m-%d %H:%M %Z}"
    return (
        f"{refusal.cause}. To avoid a ban, `fenris sync` or the monitor tries again after {when}, "
        "or at once when you change the password or save fenris.toml"
    )


def _saved_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def digest(*parts: object) -> str:
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()
