import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fenris.core.dates import parse_date, parse_time
from fenris.core.numbers import parse_number, parse_size
from fenris.core.problems import BadInput
from fenris.tables import cells


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("12.5", 12.5),
        ("12,5", 12.5),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234 567", 1234567),
        ("1\u202f234,5", 1234.5),
        ("1’234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("0,125", 0.125),
        ("85%", 0.85),
        ("-$150.00", -150),
        ("(150.00)", -150),
        ("−3", -3),
        ("1,5E+03", 1500),
    ],
)
def test_numbers_are_read_as_people_type_them(typed, number):
    assert parse_number(typed) == number


@pytest.mark.parametrize(
    "typed", ["", "inf", "nan", "1e999", "1,2,3", "12 5", "1.2.3", "0x10", "five"]
)
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(BadInput):
        parse_number(typed)


@pytest.mark.parametrize(
    ("typed", "size"),
    [
        ("12.5 GB", 12_500_000_000),
        ("12,5gb", 12_500_000_000),
        ("1 GiB", 2**30),
        ("5e10", 5 * 10**10),
        ("50,000", 50_000),
        ("50.000.000", 50_000_000),
        ("50000000000.0", 5 * 10**10),
        (str(2**70 + 1), 2**70 + 1),
    ],
)
def test_sizes_are_exact(typed, size):
    assert parse_size(typed) == size


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-14T09:30:00Z",
        "2026-03-14 09:30",
        "2026-03-14T11:30+02:00",
        "2026-03-14 09:30:00 UTC",
        "2026-03-14 04:30:00 -0500",
        "2026/3/14 9:30",
        "14.03.2026 09:30",
        "3/14/26 9:30 AM",
        "14/03/2026 09:30:00",
        "March 14th, 2026 at 9:30 am",
        "14-Mar-26 09:30",
        "Sat, 14 Mar 2026 09:30:00 GMT",
        "1773480600",
        "2026年3月14日 9:30 a.m.",
        "14 Mar 2026 11:30 UTC+2",
        "Tues, 14th of march 2026 9:30 utc",
        "1773480600000",
    ],
)
def test_times_are_read_in_their_common_spellings(typed):
    assert parse_time(typed) == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed",
    [
        "2026-02-30",
        "03/04/2026",
        "2026",
        "99999",
        "0001-01-01",
        "March 2026",
        "1 Decoy 2026",
        "2026/3/14 -05",
        "2026/3/14 12",
        "14 March",
        "2026/03",
        "Monday 09:30",
        "2026-03-14 09:30 CST",
        "14 Mar 2026 09:30 CET+1",
        "03 04 2026",
        "140326",
        "45/03/04",
        "Mar 45 04",
        "Mon 03/04/2026",
    ],
)
def test_an_impossible_partial_or_ambiguous_date_is_refused(typed):
    with pytest.raises(BadInput):
        parse_time(typed)


@pytest.mark.parametrize(("typed", "year"), [("1 Jan 70", 1970), ("31.12.69", 2069)])
def test_a_two_digit_year_means_the_same_in_any_year(typed, year):
    assert parse_date(typed).year == year


def test_an_iso_date_does_not_import_dateutil():
    code = "from fenris.core.dates import *; parse_time('2026-03-14T09:30Z'); import sys;"
    code += "print('dateutil' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_date_stays_the_date_that_was_written():
    assert str(parse_date("2026-03-14T00:00:00+09:00")) == "2026-03-14"


KINDS = (cells.number, cells.exact, cells.whole, cells.size, cells.share, cells.time, cells.day)


@given(st.text("0123456789.,-+ eE%:/TZGBamp()$'²٣_", max_size=30) | st.text(max_size=12))
@example("9" * 5000)
@example("²²²²²²²²²²")
@example("2026-01-01T00:00+99:99")
def test_any_cell_gives_a_value_or_a_message(cell):
    for kind in KINDS:
        try:
            assert kind(cell, cells.LONE) is not None
        except BadInput as error:
            assert ";" in str(error), "the message names a remedy"
