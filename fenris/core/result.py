"""What every reader returns."""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from fenris.core.problems import Problem

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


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
