"""Which other drives give a young one its endurance."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.figures import GB, TB
from fenris.drives.field import endurance
from fenris.drives.rules.baseline import FieldEndurance, Scope, baseline
from fenris.drives.rules.history import History
from fenris.drives.rules.identity import Interface, Kind, is_server

NVME, SATA = Kind(Interface.NVME), Kind(Interface.SATA)
KNOWN = "Samsung SSD 860 EVO 500GB"


@pytest.mark.parametrize(
    ("model", "capacity", "kind", "scope"),
    [
        (KNOWN, 500 * GB, SATA, Scope.MODEL),
        ("samsung_ssd_860_evo_500gb", None, Kind(), Scope.MODEL),
        ("Samsung SSD 860 EVO 8TB", 8 * TB, SATA, Scope.FAMILY),
        ("Samsung SSD 860 EVO 8TB", None, SATA, None),
        (KNOWN, 500 * GB, NVME, Scope.CAPACITY),
        ("Unheard Of", TB, NVME, Scope.CAPACITY),
        (None, TB, NVME, Scope.CAPACITY),
        ("Unheard Of", None, NVME, None),
        ("Unheard Of", 0, NVME, None),
        ("Unheard Of", TB, SATA, None),
        ("Unheard Of", TB, Kind(), None),
        ("Unheard Of", TB, Kind(Interface.NVME, is_server=True), None),
    ],
)
def test_the_narrowest_scope_that_fits_gives_the_endurance(model, capacity, kind, scope):
    found = endurance.endurance(model, capacity, kind)
    assert (found and found.scope) == scope


def test_the_last_resort_is_720_times_the_capacity():
    assert endurance.endurance("Unheard Of", 2 * TB, NVME).median == 1440 * TB


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("CT500MX500SSD1", 500), ("CT2000MX500SSD1", 2000)),
        (("Samsung SSD 860 EVO 250GB", 250), ("Samsung SSD 860 EVO 1TB", 1000)),
        (("SAMSUNG MZVLB512HAJQ-000L7", 512), ("SAMSUNG MZVLB512HAJQ-00000", 512)),
        (("INTEL SSDSC2KB480G8", 480), ("INTEL SSDSC2KB019T8", 1920)),
    ],
)
def test_a_family_spans_capacities_and_buyers(one, other):
    assert endurance.family(one[0], one[1] * GB) == endurance.family(other[0], other[1] * GB)


def test_a_product_line_is_no_part_of_the_next():
    assert endurance.family(KNOWN, 500 * GB) != endurance.family(
        "Samsung SSD 870 EVO 500GB", 500 * GB
    )


@pytest.mark.parametrize(
    ("model", "expected"),
    [("INTEL SSDSC2KB480G8", True), ("SAMSUNG MZQLB960HAJR-00007", True), (KNOWN, False)],
)
def test_a_server_drive_is_told_by_its_name(model, expected):
    assert is_server(model) is expected


@given(st.none() | st.text(max_size=30), st.none() | st.integers(0, 10**15))
def test_any_name_gives_ordered_ends_or_nothing(model, capacity):
    found = endurance.endurance(model, capacity, NVME)
    assert found is None or 0 < found.low < found.median < found.high


@pytest.mark.parametrize(
    ("written", "used", "remaining"),
    [(499, 1, 501), (500, 1, None), (5000, 0, None), (500, None, 500), (5000, None, 0)],
)
def test_a_drive_that_outlasts_the_others_is_not_judged_by_them(written, used, remaining):
    history = History(counter=written, percent_used=used)
    found = baseline(history, None, FieldEndurance(9, 500, 1000, 2000))
    assert (found and found.remaining) == remaining


def young(space, model, capacity, total=TB):
    columns = {"model": model, "capacity_bytes": capacity, "percent_used": 0}
    space.days([40] * 20, total=total, rating=None, **columns)
    return space.drive()


@pytest.mark.parametrize(
    ("model", "capacity", "words"),
    [
        (KNOWN, 500 * GB, "drives of this model"),
        ("Samsung SSD 860 EVO 8TB", 8 * TB, "drives of its product family"),
        ("Unheard Of NVMe", TB, "from its capacity alone"),
    ],
)
def test_the_facts_say_which_endurance_was_used(space, model, capacity, words):
    drive = young(space, model, capacity)
    assert (drive["baseline"]["kind"], drive["confidence"]) == ("field", "limited")
    assert any(words in fact["text"] for fact in drive["facts"])


def test_a_guess_from_capacity_gives_a_wider_range_than_the_model(space):
    ranges = [young(space, model, 500 * GB)["range"] for model in (KNOWN, "Unheard Of NVMe")]
    by_model, by_capacity = (each["days_high"] / each["days_low"] for each in ranges)
    assert by_capacity > by_model


def test_an_unworn_drive_beyond_the_field_endurance_is_not_called_worn_out(space):
    drive = young(space, "Unheard Of NVMe", TB, total=800 * TB)
    assert (drive["baseline"], drive["lifespan_days"]) == (None, None)
    assert space.json()["conditions"] == []
