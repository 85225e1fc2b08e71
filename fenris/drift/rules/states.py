"""What a detector can say."""

from enum import StrEnum, auto


class Drift(StrEnum):
    INSUFFICIENT_DATA = auto()
    STABLE = auto()
    DRIFTING = auto()
    DECLINING = auto()
    IMPROVING = auto()
    SHIFTED = auto()
