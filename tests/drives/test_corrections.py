"""A SATA drive that was misread is put right, and its unit is learned or told."""

import contextlib
import json
import random
import sqlite3
from datetime import timedelta

import pytest

from fenris.alerts.section import AlertsSection
from fenris.core.figures import GB, GIB, MIB, PB, TB
from fenris.core.state import schema
from fenris.drives.section import DrivesSection
from fenris.value.section import ValueSection
from tests.hardware import DENIED, ata_report
from tests.support import NO_SAMPLING, ago

LAP = 2**32 * 512
STATISTIC = "statistic 1/24"
MODEL = "Test SATA SSD"


def wrapping(total):
    """Two witnesses, of which the statistic keeps 32 bits."""
    attributes = [(241, "Host_Writes_32MiB", 100, total // (32 * MIB))]
    return {"attributes": attributes, "statistics": [(1, 24, total % LAP // 512)]}


def lone_statistic(total):
    return {"statistics": [(1, 24, total % LAP // 512)]}


def unnamed(total, unit=GIB):
    """No report can tell this one's unit."""
    wear = (202, "Percent_Lifetime_Remain", 97, 3)
    return {"attributes": [(241, "Unknown_Attribute", 100, total // unit), wear]}


def misnamed(total, full=True):
    """The name says 32 MiB, and it counts GiB. Only a full report shows that."""
    attributes = [(241, "Host_Writes_32MiB", 100, total // GIB)]
    return {"attributes": attributes, "statistics": [(1, 24, total // 512)] if full else []}


def report(space, days_ago, parts):
    hours = {"hours": 20_000 - 24 * days_ago}
    text = json.dumps(ata_report(**parts, at=ago(days_ago), power_on_time=hours))
    return space.write(f"in/{days_ago}.json", text)


def stored_by_format_1(space, pin, figures):
    """A counter and a wear for each day, up to two days ago."""
    space.settings(NO_SAMPLING)
    path = space.write(".fenris/state.db", b"")
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"{schema.FORMAT_1} PRAGMA user_version = 1;")
        db.execute(
            "INSERT INTO drives (number, id, key, model, serial, source, counter_rules, replaces, "
            "newest) VALUES (1, 'ssd', 'testsatassda1', ?, 'A1', 'an import', ?, 0, ?)",
            (MODEL, json.dumps([*pin, False]), int(ago(2).timestamp())),
        )
        for days, (counter, used) in enumerate(reversed(figures), 2):
            db.execute(
                "INSERT INTO readings (drive, at, counter, percent_used, power_on_hours, "
                "boot_bytes, awake_seconds) VALUES (1, ?, ?, ?, ?, 0, 0)",
                (int(ago(days).timestamp()), str(counter), used, 20_000 - 24 * days),
            )


def rows(space, columns="counter"):
    with contextlib.closing(sqlite3.connect(space.root / ".fenris/state.db")) as db:
        found = db.execute(f"SELECT {columns} FROM readings WHERE NOT set_aside ORDER BY at")
        return [row if len(row) > 1 else row[0] for row in found]


def totals(space):
    return [counter and int(counter) for counter in rows(space)]


def notices(space):
    return list(space.report().notices)


def steady(last, days=40, daily=100 * GIB):
    return [last - daily * ago for ago in reversed(range(days))]


def assert_steady(space, total, daily=100 * GIB):
    (drive,) = space.report()[DrivesSection].ssds
    assert drive.history.lifetime_bytes == total
    assert (drive.history.carry, drive.history.restarted) == (0, False)
    assert drive.projection.evidence.change is None
    assert drive.projection.evidence.rate == daily


def test_a_stronger_report_replays_the_readings_before_it(space):
    *earlier, last = steady(9000 * GIB)
    for index, total in enumerate(earlier):
        report(space, 40 - index, misnamed(total, full=False))
    space.run("import", space.root / "in")
    assert space.drive()["lifetime_bytes"] == earlier[-1] // 32
    assert (
        "39 stored readings corrected"
        in space.run("import", report(space, 1, misnamed(last))).stdout
    )
    assert_steady(space, last)
    assert len(notices(space)) == 1


@pytest.mark.parametrize(
    ("pinned", "misread", "parts"),
    [
        ([STATISTIC, 512], lambda total: total % LAP, wrapping),
        (["241 raw", 32 * MIB], lambda total: total // 32, misnamed),
    ],
)
@pytest.mark.parametrize("same_report", [False, True])
def test_format_1_is_unwrapped_or_scaled(space, pinned, misread, parts, same_report):
    true = steady(40_000 * GIB)
    stored = true if same_report else true[:-1]
    stored_by_format_1(space, [[pinned], None], [(misread(total), None) for total in stored])
    space.run("sync")
    path = report(space, 2 if same_report else 1, parts(true[-1]))
    space.run("import", path)
    assert totals(space) == true
    assert_steady(space, true[-1])
    before = rows(space, "*"), notices(space)
    assert "corrected" not in space.run("import", path).stdout
    assert (rows(space, "*"), notices(space)) == before


def test_what_a_short_report_blanked_comes_back_with_a_full_one(space):
    true = steady(40_000 * GIB, days=4)
    stored_by_format_1(space, [[[STATISTIC, 512]], None], [(t % LAP, None) for t in true[:2]])
    space.run("import", report(space, 1, wrapping(true[2]) | {"statistics": []}))
    assert totals(space) == [None, None, true[2]]
    space.run("import", report(space, 0, wrapping(true[3])))
    assert totals(space) == true


@pytest.mark.parametrize("drift", [0.995, 1.005, 1.05])
def test_a_counter_that_had_drifted_ends_in_no_burst_or_reset(space, drift):
    unit, (*earlier, last) = 32 * MIB, steady(40_000 * GIB)
    stored = [(round(total * drift / unit) * unit, 5) for total in earlier]
    stored_by_format_1(space, [[["241 raw", unit]], None], stored)
    parts = wrapping(round(last * drift)) | {"statistics": [(1, 24, last // 512)]}
    space.run("import", report(space, 1, parts))
    assert totals(space) == pytest.approx([*earlier, last], abs=2 * unit)


def test_laps_that_a_long_gap_could_hide_are_not_guessed(space):
    stored_by_format_1(space, [[[STATISTIC, 512]], None], [(TB // 512 * 512, 5)])
    with contextlib.closing(sqlite3.connect(space.root / ".fenris/state.db")) as db, db:
        db.execute("UPDATE readings SET power_on_hours = 10000")
    space.run("import", report(space, 1, wrapping(40_000 * GIB)))
    assert totals(space) == [None, 40_000 * GIB]


def test_a_figure_with_no_known_relation_is_blanked_and_kept(space):
    stored_by_format_1(space, [[[STATISTIC, 512]], None], [(512 * 777, 5)])
    parts = wrapping(9000 * GIB) | {"statistics": [(1, 24, 778)]}
    space.run("import", report(space, 1, parts), "--unit", "32MiB")
    assert rows(space, "counter, percent_used, misread")[0] == (None, 5, f"[{512 * 777}, 5]")
    assert "written unknown, was 398 kB" in notices(space)[0]


@pytest.mark.parametrize(("shown", "expected"), [(97, [1, 2, 3]), (255, [None, None, 3])])
def test_inverted_wear_is_turned_and_other_wrong_wear_is_blanked(space, shown, expected):
    pin = [[["241 raw", 32 * MIB]], "statistic 7/8"]
    stored_by_format_1(space, pin, [(900 * GIB, 99), (901 * GIB, 98)])
    parts = wrapping(902 * GIB)
    gauge = (202, "Percent_Lifetime_Remain", 97, 3) if shown == 255 else (173, "Erases", 97, 60)
    parts["attributes"].append(gauge)
    parts["statistics"].append((7, 8, shown))
    space.run("import", report(space, 1, parts))
    assert rows(space, "percent_used") == expected


def test_wear_of_format_1_that_is_near_enough_goes_on_with_no_step(space):
    stored_by_format_1(space, [[["241 raw", 32 * MIB]], "statistic 7/8"], [(900 * GIB, 58)])
    parts = wrapping(902 * GIB)
    parts["attributes"].append((202, "Percent_Lifetime_Remain", 44, 56))
    parts["statistics"].append((7, 8, 58))
    space.run("import", report(space, 1, parts))
    assert (rows(space, "percent_used"), notices(space)) == ([58, 58], [])


def test_an_impossible_figure_is_not_shown_while_no_report_has_come(space):
    count = 21_456_789_012
    stored_by_format_1(space, [[["241 raw", GB]], "statistic 7/8"], [(count * GB, 255)])
    assert count * GB > 20_000 * PB
    for _ in ("as it is", "after a writer has opened it"):
        assert (space.drive()["lifetime_bytes"], space.drive()["percent_used"]) == (None, None)
        assert "impossible" in space.report()[DrivesSection].ssds[0].advice
        space.run("sync")
    assert "wear unknown, was 255%" in notices(space)[0]
    space.settings(f"{NO_SAMPLING}units = {{ A1 = 512 }}\n")
    space.run("sync")
    assert (totals(space), space.report()[DrivesSection].ssds[0].advice) == ([count * 512], None)


def test_the_alert_the_rec_and_the_day_file_of_a_misread_follow_the_correction(space):
    true = steady(900 * GIB, daily=10 * GIB)
    stored_by_format_1(space, [[["241 raw", GIB]], None], [(32 * t, None) for t in true[:-1]])
    space.settings(f'{NO_SAMPLING}export_to = "out"\n')
    space.run("baseline", "A1", "60TB")
    space.run("sync")
    assert [found.kind for found in space.report()[AlertsSection].holding] == ["short_lifespan"]
    space.run("import", report(space, 1, wrapping(true[-1])))
    assert "alert ended" in space.run("sync").stdout
    (rec,) = space.report()[ValueSection].door("storage").recs
    assert rec.title.startswith("Withdrawn: ") and rec.state.disposition == "dismissed"
    days = (space.root / "out/ssd.csv").read_text().splitlines()[1:]
    assert {line.split(",")[1] for line in days} == {str(10 * GIB)}
    space.run("baseline", "A1", "2TB")
    space.run("sync")
    assert len(space.report()[ValueSection].door("storage").recs) == 2, (
        "true advice is not held back"
    )


def test_a_lone_statistic_is_continued_when_it_wraps(space):
    true = steady(2600 * GIB, days=12)
    for index, total in enumerate(true):
        space.run("import", report(space, 12 - index, lone_statistic(total)))
    assert totals(space) == true
    assert notices(space) == []


def test_a_statistic_that_falls_a_little_has_not_wrapped(space):
    for index, total in enumerate((900 * GIB, 800 * GIB)):
        space.run("import", report(space, 2 - index, lone_statistic(total)))
    assert totals(space) == [900 * GIB, 800 * GIB]


@pytest.mark.parametrize("seed", range(9))
def test_any_order_of_import_gives_the_history_as_it_was(space, seed):
    chance = random.Random(seed)
    true = [1500 * GIB]
    for _ in range(7):
        true.append(true[-1] + chance.randrange(1, 900) * GIB)
    kind = (
        lambda index, total: lone_statistic(total),
        lambda index, total: wrapping(total),
        lambda index, total: misnamed(total, full=index == seed % 8),
    )[seed % 3]
    paths = [report(space, 90 * (8 - i), kind(i, total)) for i, total in enumerate(true)]
    chance.shuffle(paths)
    while paths:
        together = chance.randint(1, 3)
        space.run("import", *paths[:together])
        del paths[:together]
    assert totals(space) == true


def live(machine, total, since_boot, parts):
    machine.block("sda", since_boot, "8:0", model=MODEL, serial="A1")
    machine.smart("sda", ata_report(**parts(total), at=machine.now))
    machine.collect(minutes=15)


@pytest.mark.parametrize("unit", [512, MIB, 32 * MIB, GB, GIB])
def test_the_kernel_gives_the_unit_and_never_a_wrong_one(machine, space, unit):
    true = [5000 * GIB + step * 7001 * MIB for step in range(9)]
    for total in true:
        live(machine, total, total - 4990 * GIB, lambda total: unnamed(total, unit))
        assert totals(space)[-1] in (None, total // unit * unit)
    assert totals(space) == [total // unit * unit for total in true]
    assert space.report()[DrivesSection].ssds[0].advice is None


@pytest.mark.parametrize(("age", "is_learned"), [(2, True), (600, False)])
@pytest.mark.parametrize("parts", [unnamed, lambda total: misnamed(total, full=False)])
def test_the_services_reports_teach_the_unit_unless_they_are_late(
    machine, space, parts, age, is_learned
):
    for step in range(8):
        total, at = (5000 + 10 * step) * GIB, machine.now + timedelta(minutes=15, seconds=-age)
        machine.block("sda", step * 10 * GIB, "8:0", model=MODEL, serial="A1")
        machine.smart("sda", DENIED)
        machine.put("run/fenris/sda.json", json.dumps(ata_report(**parts(total), at=at)))
        assert machine.collect(minutes=15).samples[0].source.name == "SERVICE"
    assert (totals(space)[0] == 5000 * GIB) is is_learned


def test_the_kernel_overturns_a_name_but_not_across_a_boot(machine, space):
    for step in range(10):
        machine.boot("first" if step else "earlier")
        live(machine, (5000 + 10 * step) * GIB, step * 10 * GIB, lambda t: misnamed(t, full=False))
        if step == 1:
            assert totals(space)[0] == 5000 * 32 * MIB
    assert totals(space) == [(5000 + 10 * step) * GIB for step in range(10)]
    space.settings(f'{NO_SAMPLING}units = {{ A1 = "32MiB" }}\n')
    space.run("sync")
    assert totals(space)[0] == 5000 * GIB
    assert any("kernel's counter shows another" in text for text in notices(space))


def test_a_unit_given_on_import_beats_a_name_and_can_be_given_again(space):
    path = report(space, 1, misnamed(9000 * GIB, full=False))
    for unit, size in (("1GiB", GIB), ("1MiB", MIB)):
        space.run("import", path, "--unit", unit)
        assert totals(space) == [9000 * size]


def test_two_witnesses_beat_the_users_unit_and_say_so(space):
    said = space.run("import", report(space, 1, wrapping(900 * GIB)), "--unit", "1GiB").stdout
    assert "the --unit given was wrong" in said
    assert totals(space) == [900 * GIB]


def test_a_logs_unit_is_corrected_without_importing_it_again(space):
    line = f"2026-06-01 12:00:00;\t9;99;5000;\t241;100;{800 * 32};\n"
    log = space.write("attrlog.Test_SATA_SSD-A1.ata.csv", line)
    assert "no possible total" in space.run("import", log, "--unit", "1PB", status=1).stdout
    space.run("import", log, "--unit", "1GiB")
    assert "was wrong" in space.run("import", report(space, 1, wrapping(900 * GIB))).stdout
    assert totals(space) == [800 * GIB, 900 * GIB]


@pytest.mark.parametrize("name", ["a1", MODEL])
def test_the_setting_takes_effect_at_the_next_sync_and_can_be_taken_back(space, name):
    space.run("import", report(space, 1, unnamed(9000 * GIB)))
    for units, expected in ((f'"{name}" = "1GiB"', 9000 * GIB), ("", None)):
        space.settings(f"{NO_SAMPLING}[drives.units]\n{units}\n")
        space.run("sync")
        assert space.drive()["lifetime_bytes"] == expected


def test_a_setting_that_can_do_nothing_is_pointed_out(space):
    space.settings(f'{NO_SAMPLING}[drives.units]\nA1 = "big"\nB2 = 512\n')
    space.run("sync")
    assert [line for _, line, _ in space.problems()] == [4]
    assert "serial or model B2" in notices(space)[0]


def test_a_damaged_file_of_format_1_is_salvaged(space):
    stored_by_format_1(space, [[["241 raw", GIB]], None], [(900 * GIB, 1), (901 * GIB, 1)])
    path = space.workspace().state.path
    path.write_bytes(path.read_bytes().replace(b"SQLite format", b"SQLite formaT"))
    assert "readings 2" in space.run("doctor", "--repair").stdout
    assert space.drive()["lifetime_bytes"] == 901 * GIB
