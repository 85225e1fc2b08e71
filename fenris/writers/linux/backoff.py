"""Asking again, less and less often."""

LONGEST_WAIT = 16


class Backoff:
    """Due on the first turn, on the second, on the fourth, and in the end on each 16th."""

    def __init__(self) -> None:
        self._turns = 0

    def is_due(self) -> bool:
        self._turns += 1
        return self._turns.bit_count() == 1 or self._turns % LONGEST_WAIT == 0
