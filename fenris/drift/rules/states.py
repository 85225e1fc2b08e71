"""The states that a detector can report."""

from enum import StrEnum, auto


class Drift(StrEnum):
    INSUFFICIENT_DATA = auto()
    STABLE = auto()
    DRIFTING = auto()
    DECLINING = auto()
    IMPROVING = auto()
    SHIFTED = auto()
