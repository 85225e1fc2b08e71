from fenris.core.figures import GB, TB
from fenris.core.times import DAY, iso
from fenris.drives.backtest import replay, scores
from fenris.drives.rules.history import Reading
from fenris.drives.section import DrivesSection
from fenris.drives.views.outlook import outlook_sections
from tests.support import ago


def day_file(space, written, first_ago=None):
    first_ago = len(written) if first_ago is None else first_ago
    rows = (f"{ago(first_ago - n).date()},{amount}\n" for n, amount in enumerate(written))
    space.write("days/nas.csv", "date,bytes_written\n" + "".join(rows))


def test_backtest_gives_the_coverage_and_width_of_the_range(space):
    day_file(space, [50 * GB] * 60)
    week, month = space.json("backtest")["scores"]
    assert (week["forecasts"], month["forecasts"], month["coverage"]) == (53, 32, 1)
    assert month["width"] > 2
    assert "100%" in space.run("backtest").stdout


def test_a_drive_that_fell_idle_counts_against_the_forecast(space):
    day_file(space, [50 * GB] + [0] * 28)
    month = space.json("backtest")["scores"][1]
    assert (month["forecasts"], month["coverage"]) == (1, 0)
    assert ">1000%" in space.run("backtest").stdout


def test_todays_unfinished_row_is_no_outcome(space):
    day_file(space, [50 * GB] * 8 + [GB], first_ago=8)
    [week] = space.json("backtest")["scores"]
    assert (week["forecasts"], week["error"]) == (1, 0)


def test_a_counter_decrease_is_not_taken_for_a_slow_week(space):
    rows = (f"{iso(ago(40 - n))},S,{(TB if n < 20 else 0) + 9 * GB * n}\n" for n in range(40))
    space.run("import", space.write("t.csv", "time,serial,total_bytes\n" + "".join(rows)))
    assert [(s["error"], s["coverage"]) for s in space.json("backtest")["scores"]] == [(0, 1)] * 2


def test_a_year_of_daily_history_narrows_the_range_in_status_and_in_backtest(space):
    def widths(days):
        day_file(space, [50 * GB] * days)
        found = space.json()["drives"][0]["range"]
        return found["rate_high"] / found["rate_low"], space.json("backtest")["scores"][1]["width"]

    young, old = widths(90), widths(400)
    assert old[0] < 1.5 < 3 < young[0]
    assert old[1] < 2.5 < 3 < young[1]


def test_the_detail_says_how_many_past_forecasts_the_range_rests_on(space):
    day_file(space, [50 * GB] * 150)
    [section] = outlook_sections(space.report()[DrivesSection].ssds[0])
    assert "own 109 past forecasts" in str(section)


def test_a_drive_that_only_the_kernel_counts_is_scored_too(space):
    day_file(space, [GB])
    readings = [Reading(n * DAY, boot=str(n), boot_bytes=GB) for n in range(40)]
    drive = space.report()[DrivesSection].ssds[0]._replace(rows=(), readings=readings)
    assert [(s.forecasts, s.error) for s in scores(replay(drive))] == [(32, 0), (11, 0)]
