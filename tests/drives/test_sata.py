"""Weighing one SATA report. The reports here are made up, after kinds that real ones show."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fenris.core.figures import GB, GIB, MIB
from fenris.drives.importers import formats
from fenris.drives.sata import models
from fenris.drives.sata.choice import (
    PERCENT_USED,
    SECTORS_WRITTEN,
    AtaEvidence,
    Attribute,
    ChoiceBasis,
    Counter,
    Wear,
)
from fenris.drives.sata.report import ATTRIBUTE_IDS, interpret
from tests.support import shared

LBAS, IN_32MIB, IN_GIB = "Total_LBAs_Written", "Host_Writes_32MiB", "Lifetime_Writes_GiB"
REMAIN, WEAROUT, LIFE = "Percent_Lifetime_Remain", "Media_Wearout_Indicator", "SSD_Life_Left"
WRAP = 2**32
seeded = settings(derandomize=True, deadline=None, max_examples=300)


def report(*attributes, sectors=None, used=None, commands=None, **more):
    stated = {SECTORS_WRITTEN: sectors, PERCENT_USED: used, "statistic 1/32": commands}
    statistics = {name: value for name, value in stated.items() if value is not None}
    fields = {"capacity": 256 * GB, "hours": 9000} | more
    return AtaEvidence([Attribute(*each) for each in attributes], statistics, **fields)


def writes(count, name=LBAS, id_=241):
    return id_, name, 100, count


def weighed(evidence, table=None):
    return interpret(evidence, table or {}).ata


def total(evidence, table=None):
    found = weighed(evidence, table)
    return found.counter(found.choice)


def wear(evidence):
    found = weighed(evidence)
    return found.percent_used(found.choice)


AGREED = {
    "wrapped": (report(writes(1_203_456), sectors=1_203_456 * 2**16 % WRAP), 1_203_456 * 32 * MIB),
    "wrapped, in GiB": (report(writes(5000), sectors=5000 * 2**21 % WRAP + 99), 5000 * GIB),
    "16 MiB": (report(writes(526_317), sectors=526_317 * 2**15 + 30_000), 526_317 * 16 * MIB),
    "decimal GB": (report(writes(7380), sectors=7380 * GB // 512 + 999), 7380 * GB),
    "named too large": (report(writes(10**10, "Total_Writes_GB"), sectors=10**10), 512 * 10**10),
    "named too small": (report(writes(8421, IN_32MIB), sectors=8421 * 2**21 + 5), 8421 * GIB),
    "lagging": (report(writes(320_000, IN_32MIB), sectors=340_000 * 2**16), 340_000 * 32 * MIB),
    "4 kB sectors": (report(writes(4000), sectors=4000 * 2**18, sector_size=4096), 4000 * GIB),
}
ALONE = {
    "a name": (report(writes(900, IN_GIB)), 900 * GIB),
    "Micron's 246": (report(writes(10**7, id_=246)), 512 * 10**7),
    "too large for any other unit": (report(writes(10**10)), 512 * 10**10),
    "Samsung, young": (report(writes(10**7), model="Samsung SSD", hours=20), 512 * 10**7),
    "31,000 PB as named": (report(writes(3 * 10**10, IN_GIB)), 512 * 3 * 10**10),
    "the statistic": (report(sectors=10**10), 512 * 10**10),
    "the statistic copies GiB": (report(writes(9000, IN_GIB), sectors=9000), 9000 * GIB),
}
UNKNOWN = {
    "nothing": (report((9, "Power_On_Hours", 100, 9)), "none of"),
    "flash writes": (report(writes(900, "Flash_Writes_GiB", 233)), "none of"),
    "no unit": (report(writes(210_300)), "unit that it does not state"),
    "named GB": (report(writes(9000, "Total_Writes_GB")), "unit that it does not state"),
    "misnamed": (report(writes(9000, IN_GIB), firmware="S9FM02.1"), "unit that it does not state"),
    "not sectors": (report(writes(150_200), sectors=150_200, hours=9), "unit that it does not"),
    "commands": (report(writes(10**7), sectors=10**7, commands=10**7), "unit that it does not"),
    "twice apart": (report(writes(900, IN_GIB), sectors=1500 * 2**21), "disagree"),
    "perhaps wrapped": (report(writes(900), sectors=10**9), "disagree"),
    "petabytes": (report(writes(3 * 10**7, IN_GIB)), "does not fit"),
    "faster than the link": (report(writes(9000, IN_GIB), hours=2), "does not fit"),
    "too much for its wear": (report(writes(200_000, IN_GIB), used=1), "does not fit"),
    "too little for its wear": (report(sectors=10**7, used=60), "does not fit"),
    "fewer sectors than commands": (report(sectors=10**8, commands=10**9), "does not fit"),
}
WEAR = {
    "255": (report(used=255), None),
    "255 and a gauge": (report((233, WEAROUT, 97, 0), used=255, model="INTEL"), 3),
    "stuck low": (report((202, REMAIN, 29, 71), used=4), 71),
    "stuck, by its writes": (report(writes(250_000), sectors=250_000 * 2**21, used=0), None),
    "inverted": (report((173, "Unknown_Attribute", 98, 41), used=98), 2),
    "spent, not inverted": (report((173, "Unknown_Attribute", 100, 3000), used=100), 100),
    "rolled": (report((202, REMAIN, 226, 130)), 130),
    "stopped at 0": (report((202, REMAIN, 0, 130)), 130),
    "202 is life left twice": (report((202, REMAIN, 87, 87)), 13),
    "past a stopped gauge": (report((233, WEAROUT, 1, 0), used=108, model="INTEL"), 108),
    "SandForce": (report((231, LIFE, 88, 0), family="SandForce Driven SSDs"), 12),
    "Phison": (report((231, LIFE, 100, 88), family="Phison Driven SSDs"), 12),
    "Phison, with no raw value": (report((231, LIFE, 100, 0), family="Phison Driven SSDs"), None),
    "231 of another maker": (report((231, LIFE, 3, 98)), None),
    "far apart": (report((169, "Remaining_Lifetime_Perc", 100, 100), used=40), None),
    "Samsung's table alone": (
        report((177, "Wear_Leveling_Count", 90, 90), (235, "POR_Recovery_Count", 99, 1)),
        10,
    ),
}


@pytest.mark.parametrize(("evidence", "expected"), AGREED.values(), ids=AGREED)
def test_two_witnesses_settle_the_unit(evidence, expected):
    assert (total(evidence), weighed(evidence).choice.basis) == (expected, ChoiceBasis.AGREEMENT)


@pytest.mark.parametrize(("evidence", "expected"), ALONE.values(), ids=ALONE)
def test_a_lone_witness_is_believed_where_it_is_possible(evidence, expected):
    assert (total(evidence), weighed(evidence).choice.basis) == (expected, ChoiceBasis.ONE_WITNESS)


@pytest.mark.parametrize(("evidence", "reason"), UNKNOWN.values(), ids=UNKNOWN)
def test_an_unknown_total_has_a_true_reason_and_no_circular_remedy(evidence, reason):
    advice = interpret(evidence, {}).advice
    assert total(evidence) is None
    assert reason in advice
    assert ("-x" in advice) is (not evidence.statistics)


@pytest.mark.parametrize(("evidence", "expected"), WEAR.values(), ids=WEAR)
def test_wear_is_what_the_witnesses_support(evidence, expected):
    assert wear(evidence) == expected


def test_a_young_micron_gets_the_gauge_that_goes_on_past_a_hundred():
    assert weighed(report((202, REMAIN, 100, 0))).choice.wear == Wear("202 raw", counts_down=False)


def test_the_statistic_stands_in_last_and_never_once_it_has_wrapped():
    def names(count):
        evidence = report(writes(count), writes(count, IN_32MIB, 225), sectors=count * 2**16 % WRAP)
        return [counter.name for counter in weighed(evidence).choice.counters]

    assert names(60_000) == ["241 raw", "225 raw", SECTORS_WRITTEN]
    assert names(70_000) == ["241 raw", "225 raw"]


@pytest.mark.parametrize("kind", models.Likeness)
def test_the_table_outranks_a_name_and_yields_to_agreement(kind):
    others = [(id_, "Other", 100, 0) for id_ in (169, 177, 245)]
    lone = report(writes(3000, IN_32MIB), *others, model="Acme 1", firmware="F1")
    [key] = (key for key in models.keys(lone) if key.kind == kind)
    table = {key: models.UnitEntry(Counter("241 raw", GIB), ChoiceBasis.MODEL)}
    assert (total(lone, table), weighed(lone, table).choice.basis) == (
        3000 * GIB,
        ChoiceBasis.MODEL,
    )
    both = lone._replace(statistics={SECTORS_WRITTEN: 3000 * 2**16})
    assert total(both, table) == 3000 * 32 * MIB


@pytest.mark.parametrize(
    ("stated", "statistic", "expected"),
    [
        (0, 7, 0),
        (915_794, None, 21_000),
        (77 * 2**32 + 1234, None, 1234),
        (77 * 2**32 + 915_794, None, 21_000),
        (600_000, 10_000, 10_000),
        (600_000, None, None),
        (None, 0, None),
    ],
)
def test_power_on_hours_are_possible_or_unknown(stated, statistic, expected):
    statistics = {} if statistic is None else {"statistic 1/16": statistic}
    assert interpret(AtaEvidence([], statistics, hours=stated)).power_on_hours == expected


@seeded
@given(
    sectors=st.integers(50 * GIB // 512, 200_000 * GIB // 512),
    unit=st.sampled_from([512, 32 * MIB, GIB]),
    name=st.sampled_from([LBAS, IN_32MIB, IN_GIB, "Total_Writes_GB"]),
    wraps=st.booleans(),
)
def test_whatever_the_name_and_the_wrap_the_true_total_is_found(sectors, unit, name, wraps):
    statistic = (sectors % WRAP if wraps else sectors) or 1
    found = total(report(writes(sectors * 512 // unit, name), sectors=statistic))
    assert abs(found - sectors * 512) <= GIB


NUMBERS = st.none() | st.integers(0, 300) | st.integers(0, 2**48) | st.integers(0, 2**127)
NAMES = st.sampled_from([LBAS, IN_32MIB, IN_GIB, REMAIN, WEAROUT, LIFE, "Unknown_Attribute", ""])
ROWS = st.tuples(st.sampled_from(sorted(ATTRIBUTE_IDS)), NAMES, NUMBERS, NUMBERS)


@seeded
@given(st.lists(ROWS, unique_by=lambda row: row[0]), NUMBERS, NUMBERS, NUMBERS)
def test_any_report_gives_possible_figures_or_a_reason_in_any_order(rows, sectors, used, hours):
    evidence = report(*rows, sectors=sectors, used=used, hours=hours, family="Intel SandForce")
    found = interpret(evidence, {})
    assert (total(evidence) is None) is (found.advice is not None)
    assert (total(evidence) or 0) <= 100_000 * evidence.capacity
    assert 0 <= (wear(evidence) or 0) <= 255
    assert interpret(evidence._replace(attributes=evidence.attributes[::-1]), {}) == found


@pytest.mark.parametrize(
    "name",
    [
        *("statistic-wrapped", "name-unit-too-large", "name-unit-too-small", "sandforce-wear"),
        *("wear-255", "wear-understated", "wear-past-100", "wear-inverted"),
    ],
)
def test_whole_reports_of_each_kind_are_read_right(name):
    with shared("cases/drives/expected.tsv").open() as file:
        [row] = (r for r in csv.DictReader(file, delimiter="\t") if r["file"] == f"{name}.txt")
    path = shared(f"cases/drives/{name}.txt")
    [sample] = formats.read(path, formats.Options(), lambda _: None)
    reading = sample.reading
    assert reading.counter == (pytest.approx(int(row["bytes"]), abs=GIB) if row["bytes"] else None)
    assert (reading.percent_used, reading.power_on_hours) == (
        int(row["percent"]),
        int(row["hours"]),
    )


def test_a_model_that_is_sold_with_several_controllers_does_not_give_the_unit():
    assert total(report(writes(210_300), model="FORESEE 128GB SSD"), models.shipped()) is None
