"""Showing how far some long work is."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, label: str, length: int, items: Iterable[T]) -> Iterable[T]:
        """Gives the items back, and shows how many have been taken."""
