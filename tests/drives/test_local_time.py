"""The time zone in smartctl's text reports."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo, available_timezones

import pytest

from fenris.drives.smart.text_report import reports

LINUX, WINDOWS = "x86_64-linux-6.1.0", "x86_64-w64-mingw32-w10-22H2"
# These stand for several zones, so only --tz can settle them.
SHARED = {"CST", "CDT", "IST", "PST"}


def read(time, system=LINUX, zone=None):
    notes = []
    text = f"smartctl 7.3 2022-02-28 r5338 [{system}]\nLocal Time is:    {time}\n"
    [report] = reports(text, zone, notes.append)
    return datetime.fromtimestamp(report["local_time"]["time_t"], UTC), notes


def test_every_zone_of_the_tz_database_is_read_as_stated():
    for name in sorted(available_timezones() - {"Factory", "localtime"}):
        for month in (1, 7):
            moment = datetime(2024, month, 15, 12, tzinfo=ZoneInfo(name))
            written = f"{moment:%a %b %d %H:%M:%S %Y %Z}"
            assert read(written, zone=ZoneInfo(name)) == (moment, []), name
            if moment.tzname() not in SHARED:
                assert read(written, zone=ZoneInfo("Asia/Tokyo")) == (moment, []), name


@pytest.mark.parametrize(
    ("name", "system", "hour"),
    [
        ("CEST", LINUX, 10),
        ("CEST", WINDOWS, 11),
        ("WEDT", WINDOWS, 10),
        ("GMTDT", WINDOWS, 11),
        ("EDT", WINDOWS, 16),
        ("UTC+3", LINUX, 9),
    ],
)
def test_a_zone_is_read_as_its_system_names_it(name, system, hour):
    moment, notes = read(f"Mon Jun  1 12:00:00 2026 {name}", system)
    assert (moment.hour, notes) == (hour, [])


def test_an_offset_from_the_user_settles_a_shared_abbreviation():
    moment, notes = read("Mon Jun  1 12:00:00 2026 CST", zone=timezone(timedelta(hours=8)))
    assert (moment.hour, notes) == (4, [])
