"""Shares and quantiles in which each drive counts once, however many cases it has."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Outcome(NamedTuple):
    value: float
    censored: bool = False  # the true value is larger, by an unknown amount
    weight: float = 1


class Step(NamedTuple):
    value: float
    share: float  # of the outcomes that are this value or less


def weighed(outcomes: Sequence[tuple[str, Outcome]]) -> list[list[Outcome]]:
    """Group the outcomes by drive, and weight them so that each drive's add up to 1."""
    counts = Counter(drive for drive, _ in outcomes)
    drives: dict[str, list[Outcome]] = {drive: [] for drive in counts}
    for drive, outcome in outcomes:
        drives[drive].append(outcome._replace(weight=1 / counts[drive]))
    return list(drives.values())


def distribution(drives: Iterable[Sequence[Outcome]]) -> list[Step]:
    """Return the Kaplan-Meier estimate, which is the plain distribution if nothing is censored."""
    outcomes = sorted(outcome for drive in drives for outcome in drive)
    at_risk = sum(outcome.weight for outcome in outcomes)
    steps, surviving = [], 1.0
    for outcome in outcomes:
        if not outcome.censored:
            surviving *= max(0, 1 - outcome.weight / at_risk)
            steps.append(Step(outcome.value, 1 - surviving))
        at_risk -= outcome.weight
    return steps


def quantile(drives: Iterable[Sequence[Outcome]], share: float) -> float:
    """Return the quantile, which is infinite if too many outcomes are censored to tell."""
    return next((step.value for step in distribution(drives) if step.share >= share), math.inf)


def share_within(drives: Iterable[Sequence[Outcome]], low: float, high: float) -> float:
    steps = distribution(drives)
    below = max((step.share for step in steps if step.value < low), default=0)
    up_to = max((step.share for step in steps if step.value <= high), default=0)
    return (1 if high == math.inf else up_to) - below
