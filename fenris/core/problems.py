"""What can be wrong with an input, and the Result that carries it beside a value."""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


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


class Result(NamedTuple, Generic[T_co]):
    """A value that was read, with all that was wrong or worth noting in its input."""

    value: T_co
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # prefixes of the alert subjects whose input is missing
    accounts: tuple[Any, ...] = ()  # what became of the columns and rows of each table


def combined(value: T, parts: Iterable[Result[object]]) -> Result[T]:
    """Return a value with the problems and notices of the parts that it was made from, in their
    order."""
    parts = list(parts)
    return Result(
        value,
        tuple(problem for part in parts for problem in part.problems),
        tuple(notice for part in parts for notice in part.notices),
        tuple(subject for part in parts for subject in part.unreadable),
        tuple(account for part in parts for account in part.accounts),
    )


def problem_in(file: object, message: str) -> Result[None]:
    return Result(None, (Problem(str(file), None, message),))
