"""Finding which of a SATA report's values gives its wear."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fenris.drives.sata.choice import (
    NO_WEAR,
    PERCENT_USED,
    AtaEvidence,
    Attribute,
    ChoiceBasis,
    Wear,
)

BYTE = 256
SPENT = 99  # a gauge that counts down stops at 1 or 0
POINTS_APART = 3
SHARE_APART = 0.25
ERASE_COUNT = 173
MOST_ERASES_A_POINT = 100


@dataclass(frozen=True)
class Gauge:
    """An attribute that counts the life left down from 100."""

    id: int
    name: str
    maker: str = ""
    part: str = "normalised"
    outranks: bool = False  # the statistic, which on these drives can be stuck or a placeholder
    fits: Callable[[int, int], bool] | None = None  # tests its normalised and its raw value


def _has_no_raw_value(left: int, raw: int) -> bool:
    """Return whether the raw value is unused. Other makers count flash writes in it."""
    return left > 0 and raw == 0


def _has_moved(left: int, _raw: int) -> bool:
    """Return whether the value is in use as a gauge. An unused one stays at 100 or at 0."""
    return 0 < left < 100


def _has_moved_in_step(left: int, raw: int) -> bool:
    """Return whether both values agree. If not, the maker decides which is the life left."""
    return left == raw and _has_moved(left, raw)


def _has_raw_value(left: int, raw: int) -> bool:
    """Return whether the raw value is in use. A 0 counts only if the other value is spent."""
    return raw > 0 or 0 < left <= 100 - SPENT


MICRON = Gauge(202, r"Percent_Lifetime_(Remain|Used)|Perc_Rated_Life_Used", outranks=True)
# The most trusted come first. WD's 230 and other makers' 231 are left out: they count either way.
GAUGES = (
    MICRON,
    Gauge(245, r"Percent_Life_Remaining", outranks=True),
    Gauge(177, r"Wear_Leveling_Count", maker="samsung|micron", outranks=True),
    Gauge(233, r"Media_Wearout_Indicator", maker="intel|solidigm|samsung", outranks=True),
    Gauge(169, r"Remaining_Lifetime_Perc", part="raw"),
    Gauge(231, r"SSD_Life_Left", maker="phison|ironwolf", part="raw", fits=_has_raw_value),
    Gauge(231, r"SSD_Life_Left", maker="sandforce|UV400|nytro|SKC600"),
)
# A report with no model names no maker, so the values must show that the attribute is a gauge.
GAUGES_WITH_NO_MODEL = (
    Gauge(233, r"Media_Wearout_Indicator", fits=_has_no_raw_value),
    Gauge(231, r"SSD_Life_Left", fits=_has_moved_in_step),
    Gauge(177, r"Wear_Leveling_Count", fits=_has_moved),
)
IDS = frozenset({ERASE_COUNT, *(gauge.id for gauge in GAUGES)})


@dataclass(frozen=True)
class WearFinding:
    """The value that gives a report's wear, and the percentage used."""

    wear: Wear
    used: int
    basis: ChoiceBasis = ChoiceBasis.ONE_WITNESS
    outranks: bool = False


def weigh(evidence: AtaEvidence) -> WearFinding | None:
    """Return the wear by the best gauge and the statistic, or None if they conflict."""
    gauged, statistic = _gauged(evidence), _statistic(evidence)
    if gauged is None or statistic is None:
        return gauged or statistic
    has_stopped = gauged.wear.counts_down and SPENT <= gauged.used < statistic.used
    if has_stopped:
        return replace(statistic, basis=ChoiceBasis.AGREEMENT)
    if _agree(gauged.used, statistic.used):
        return replace(gauged, basis=ChoiceBasis.AGREEMENT)
    return gauged if gauged.outranks else None


def _gauged(evidence: AtaEvidence) -> WearFinding | None:
    for gauge, attribute in _gauges_in(evidence):
        if gauge is MICRON and _raw_counts_up(attribute):
            wear = Wear(f"{gauge.id} raw", counts_down=False)
            return WearFinding(wear, attribute.raw or 0, outranks=gauge.outranks)
        left = getattr(attribute, gauge.part)
        if left is not None and left <= 100:
            wear = Wear(f"{gauge.id} {gauge.part}", counts_down=True)
            return WearFinding(wear, 100 - left, outranks=gauge.outranks)
    return None


def _gauges_in(evidence: AtaEvidence) -> Iterator[tuple[Gauge, Attribute]]:
    """Yield each gauge that applies to this drive with its attribute, the most trusted first."""
    for gauge in GAUGES if evidence.has_model else GAUGES + GAUGES_WITH_NO_MODEL:
        attribute = evidence.named(gauge.id, gauge.name)
        if attribute is None or not evidence.is_by(gauge.maker):
            continue
        if gauge.fits is None or gauge.fits(attribute.normalised or 0, attribute.raw or 0):
            yield gauge, attribute


def _statistic(evidence: AtaEvidence) -> WearFinding | None:
    value = evidence.statistics.get(PERCENT_USED, NO_WEAR)
    if value >= NO_WEAR:
        return None
    if _is_life_left(value, evidence):
        return WearFinding(Wear(PERCENT_USED, counts_down=True), 100 - value, ChoiceBasis.AGREEMENT)
    return WearFinding(Wear(PERCENT_USED, counts_down=False), value)


def _agree(one: int, other: int) -> bool:
    return abs(one - other) <= max(POINTS_APART, SHARE_APART * max(one, other))


def _raw_counts_up(attribute: Attribute) -> bool:
    """Return whether the raw value is the wear, which goes on past 100 unlike the other."""
    left, used = attribute.normalised, attribute.raw
    if left is None or used is None or left == used or used >= BYTE:
        return False
    return (left + used) % BYTE == 100 or (left <= 100 - SPENT and used >= SPENT)


def _is_life_left(statistic: int, evidence: AtaEvidence) -> bool:
    """Return whether the statistic is really the life left, as the erase count shows."""
    erases = evidence.named(ERASE_COUNT, r".*")
    if erases is None or not erases.raw or not 0 < statistic <= 100:
        return False
    return erases.normalised == statistic and erases.raw < MOST_ERASES_A_POINT * (101 - statistic)
