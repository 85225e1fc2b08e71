"""Making named tuples by the ten thousand."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T", bound=tuple[Any, ...])


def maker(kind: type[T]) -> Callable[[Iterable[object]], T]:
    """Like `kind._make`, in a third of the time: it runs no Python, and checks nothing."""
    return partial(tuple.__new__, kind)
