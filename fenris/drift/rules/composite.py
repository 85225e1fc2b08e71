"""One figure for how far a door has drifted: the weighted mean of its components."""

from collections.abc import Mapping
from typing import NamedTuple

DRIFT_ALERTS = "drift_alerts"
DRIFT_ALERTS_WEIGHT = 0.15


class Composite(NamedTuple):
    components: dict[str, float]
    weights: dict[str, float]

    @property
    def value(self) -> float | None:
        total = sum(self.weights.values())
        weighted = sum(self.weights[name] * part for name, part in self.components.items())
        return weighted / total if total else None


def composite(
    breakdown: Mapping[str, float], drifting_share: float | None, chosen: Mapping[str, float]
) -> Composite:
    """`chosen` are the configured and approved weights. The other components share the rest."""
    components = dict(breakdown)
    if drifting_share is not None:
        components[DRIFT_ALERTS] = drifting_share
    known = {DRIFT_ALERTS: DRIFT_ALERTS_WEIGHT, **chosen}
    fixed = {name: known[name] for name in components if name in known}
    each = max(0.0, 1 - sum(fixed.values())) / max(1, len(components) - len(fixed))
    return Composite(components, {name: fixed.get(name, each) for name in components})
