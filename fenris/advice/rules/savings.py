"""A rate before the user acted, and after."""

from fractions import Fraction
from typing import NamedTuple

OUTCOME_DAYS = 7


class Saving(NamedTuple):
    before: Fraction
    after: Fraction

    @property
    def saved(self) -> Fraction:
        return self.before - self.after
