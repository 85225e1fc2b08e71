"""A readings table may count its writes in other units, and may state its time zone."""

import pytest

from fenris.core.figures import GIB, MIB, TB


def imported(space, text, *flags):
    space.run("import", space.write("t.csv", text), *flags)
    return space.drive()


@pytest.mark.parametrize(
    ("heading", "cell", "flags", "total"),
    [
        ("data_units_written", "13000000", (), 13_000_000 * 512_000),
        ("data_units_written", "13000000", ("--unit", "512000"), 13_000_000 * 512_000),
        ("data_units_written", "13000000", ("--unit", "32MiB"), 13_000_000 * 512_000),
        ("Data Units Written", '"13,000,000 [6.65 TB]"', (), 13_000_000 * 512_000),
        ("data_units_written", "6 TB", (), 6 * TB),
        ("Host_Writes_32MiB", "5000", (), 5000 * 32 * MIB),
        ("Total_LBAs_Written", "5000", ("--unit", "1GiB"), 5000 * GIB),
        ("data_units_written,total_bytes", f"7,{TB}", (), TB),
    ],
)
def test_a_count_of_writes_stands_in_for_the_total(space, heading, cell, flags, total):
    drive = imported(space, f"time,serial,{heading}\n2026-06-01,S1,{cell}\n", *flags)
    assert drive["lifetime_bytes"] == total


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,serial,total_lbas_written\n2026-06-01,S1,5000", "with --unit"),
        ("time,serial,data_units_written\n2026-06-01,S1,1.3E+07", "digits"),
        ("time,data_units_written\n2026-06-01,5000", "--serial"),
        (f"time,serial,total_bytes\n2026-06-01 10:00 CST,S1,{TB}", "several time zones"),
        (f"time,tz,serial,total_bytes\n2026-06-01 10:00,Mars/Base,S1,{TB}", 'no time zone "Mars'),
    ],
)
def test_what_a_table_leaves_open_is_named(space, text, cause):
    assert cause in space.run("import", space.write("t.csv", text + "\n"), status=1).output


@pytest.mark.parametrize(
    ("heading", "cell", "flags", "hour"),
    [
        ("time", "2026-06-01 10:00", (), 10),
        ("time", "2026-06-01 10:00", ("--tz", "Europe/Berlin"), 8),
        ("time", "2026-06-01 10:00-04:00", ("--tz", "Europe/Berlin"), 14),
        ("time", "2026-06-01 10:00 EDT", ("--tz", "Europe/Berlin"), 14),
        ("time", "Mon Jun  1 10:00:00 CEST 2026", (), 8),
        ("time", "2026-06-01 10:00 AM Asia/Tokyo", (), 1),
        ("time", "2026-06-01 10:00 CST", ("--tz", "Asia/Shanghai"), 2),
        ("time,timezone", "2026-06-01 10:00,America/New_York", (), 14),
        ("date,time,UTC offset", "2026-06-01,10:00,+02:00", (), 8),
        ("Time (Europe/Berlin)", "2026-06-01 10:00", (), 8),
        ("Time (UTC+2)", "2026-06-01 10:00", (), 8),
        ("Date,Time (EDT)", "2026-06-01,10:00", (), 14),
        ("timestamp_utc", "2026-06-01 10:00", ("--tz", "Europe/Berlin"), 10),
    ],
)
def test_a_stated_time_zone_is_used(space, heading, cell, flags, hour):
    drive = imported(space, f"{heading},serial,total_bytes\n{cell},S1,{TB}\n", *flags)
    assert drive["read_at"] == f"2026-06-01T{hour:02}:00:00Z"


def test_backblazes_rows_need_no_model(space):
    text = "date,serial_number,smart_194_raw,smart_241_raw\n2026-06-01,S1,30,5000\n"
    assert imported(space, text, "--unit", "1GiB")["lifetime_bytes"] == 5000 * GIB


@pytest.mark.parametrize(
    "text",
    [
        "date,serial_number,model,smart_9_raw,smart_241_raw\n2026-06-01,S1,Acme SSD,900,5000\n",
        "241 Total_LBAs_Written      0x0032   100   100   000    Old_age   Always   -   5000\n",
    ],
)
def test_a_lone_count_of_writes_is_read_with_its_unit_and_asks_for_it(space, text):
    flags = "--time", "2026-06-01"
    assert "with --unit" in space.run("import", space.write("t.csv", text), *flags, status=1).output
    assert imported(space, text, *flags, "--unit", "1GiB")["lifetime_bytes"] == 5000 * GIB
