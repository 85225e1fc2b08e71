"""SATA has no one counter and no one wear figure, so the witnesses in a report are weighed."""

from typing import NamedTuple

from fenris.sources.smart.ata import counters, models, wear
from fenris.sources.smart.ata.counters import Doubt
from fenris.sources.smart.ata.evidence import Attribute, Evidence, values_of
from fenris.sources.smart.ata.hours import power_on_hours
from fenris.sources.smart.ata.limits import is_stuck, limits
from fenris.sources.smart.choice import Ata, Choice

__all__ = ["ATTRIBUTE_IDS", "Attribute", "Evidence", "interpret", "values_of"]

ATTRIBUTE_IDS = frozenset({*counters.IDS, *wear.IDS, *models.OUTLINE_IDS})
REASONS = {
    Doubt.NO_COUNTER: "none of its SMART values counts host writes",
    Doubt.UNIT: "it counts its writes in a unit that it does not state",
    Doubt.DISAGREEMENT: "its SMART attributes and its device statistics disagree on its writes",
    Doubt.IMPOSSIBLE: "its count of writes does not fit its size, hours and wear",
}
GIVE_UNIT = (
    "if you know the size of one count, like 512 or 32MiB, "
    "give it to import with --unit, or in the setting drives.units"
)
ADD_STATISTICS = "a report made with smartctl -x may settle it"


class Interpretation(NamedTuple):
    ata: Ata
    power_on_hours: int | None
    advice: str | None  # why there is no total, and the remedy


def interpret(evidence: Evidence, table: models.Table | None = None) -> Interpretation:
    """`table` stands in for the shipped table of models."""
    hours, worn = power_on_hours(evidence), wear.weigh(evidence)
    known = models.entry(evidence, models.shipped() if table is None else table)
    possible = limits(evidence.capacity, hours, worn.used if worn else None)
    written = counters.weigh(evidence, possible, known)
    choice = Choice(written.counters, basis=written.basis)
    if worn and not is_stuck(worn.used, written.total, evidence.capacity):
        choice = choice._replace(wear=worn.wear, wear_basis=worn.basis)
    values = values_of(evidence.attributes) | dict(evidence.statistics)
    advice = _advice(written.doubt, evidence) if written.doubt else None
    return Interpretation(Ata(values, choice), hours, advice)


def _advice(doubt: Doubt, evidence: Evidence) -> str:
    parts = [REASONS[doubt]]
    if not (evidence.statistics or evidence.statistics_asked):
        parts.append(ADD_STATISTICS)
    if doubt != Doubt.NO_COUNTER and evidence.attributes:
        parts.append(GIVE_UNIT)
    return "; ".join(parts)
