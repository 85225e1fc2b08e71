"""The interface through which long work shows its progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, label: str, length: int, items: Iterable[T]) -> Iterable[T]:
        """Return the same items, and show how many of them have been taken."""
