"""Which of a SATA report's values is its wear."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from fenris.drives.sata.choice import NO_WEAR, PERCENT_USED, AtaEvidence, Attribute, Basis, Wear

BYTE = 256
SPENT = 99  # a gauge that counts down stops at 1 or 0
POINTS_APART = 3
SHARE_APART = 0.25
ERASE_COUNT = 173
MOST_ERASES_A_POINT = 100


class Gauge(NamedTuple):
    """An attribute that counts down from 100."""

    id: int
    name: str
    maker: str = ""
    part: str = "normalised"
    outranks: bool = False  # the statistic, which on these drives can be stuck or a placeholder
    fits: Callable[[int, int], bool] | None = None  # tests its normalised and its raw value


def _has_no_raw_value(left: int, raw: int) -> bool:
    """Other makers count flash writes in the raw value, under the same default name."""
    return left > 0 and raw == 0


def _has_moved(left: int, _raw: int) -> bool:
    """An attribute that a drive does not use as a gauge stays at 100, or at 0."""
    return 0 < left < 100


def _has_moved_in_step(left: int, raw: int) -> bool:
    """Where the two values differ, which of them is the life left depends on the maker."""
    return left == raw and _has_moved(left, raw)


def _has_raw_value(left: int, raw: int) -> bool:
    """Some firmware leaves the raw value at 0, so a 0 counts only if the other value is spent."""
    return raw > 0 or 0 < left <= 100 - SPENT


MICRON = Gauge(202, r"Percent_Lifetime_(Remain|Used)|Perc_Rated_Life_Used", outranks=True)
# In order of trust. WD's 230, and 231 of other makers, count either way.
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


class WearFinding(NamedTuple):
    wear: Wear
    used: int
    basis: Basis = Basis.ONE_WITNESS
    outranks: bool = False


def weigh(evidence: AtaEvidence) -> WearFinding | None:
    gauged, statistic = _gauged(evidence), _statistic(evidence)
    if gauged is None or statistic is None:
        return gauged or statistic
    has_stopped = gauged.wear.counts_down and SPENT <= gauged.used < statistic.used
    if has_stopped:
        return statistic._replace(basis=Basis.AGREEMENT)
    if _agree(gauged.used, statistic.used):
        return gauged._replace(basis=Basis.AGREEMENT)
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
        return WearFinding(Wear(PERCENT_USED, counts_down=True), 100 - value, Basis.AGREEMENT)
    return WearFinding(Wear(PERCENT_USED, counts_down=False), value)


def _agree(one: int, other: int) -> bool:
    return abs(one - other) <= max(POINTS_APART, SHARE_APART * max(one, other))


def _raw_counts_up(attribute: Attribute) -> bool:
    """Whether the raw value is the wear. It goes on past 100, where the other stops or rolls."""
    left, used = attribute.normalised, attribute.raw
    if left is None or used is None or left == used or used >= BYTE:
        return False
    return (left + used) % BYTE == 100 or (left <= 100 - SPENT and used >= SPENT)


def _is_life_left(statistic: int, evidence: AtaEvidence) -> bool:
    """Whether it equals the life left by the erase count, with as few erases as that implies."""
    erases = evidence.named(ERASE_COUNT, r".*")
    if erases is None or not erases.raw or not 0 < statistic <= 100:
        return False
    return erases.normalised == statistic and erases.raw < MOST_ERASES_A_POINT * (101 - statistic)
