"""Problems, which are listed beside the results, and errors, which stop an action."""

from typing import NamedTuple


class Problem(NamedTuple):
    """Input that could not be used, with its cause and remedy."""

    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.message}"


class FenrisError(Exception):
    """A refusal or failure whose text names the cause and the remedy."""


class BadInput(FenrisError):
    """Input that can't be read. Whoever knows the file turns it into a Problem."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def within(self, file: object) -> Problem:
        return Problem(str(file), self.line, str(self))


class Unreachable(FenrisError):
    """A database or server that can't be used just now."""


class LoginRefused(FenrisError):
    """A server did not accept the user or the password."""
