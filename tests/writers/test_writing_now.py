"""The live panel, on a machine whose ticks the test writes."""

import pytest

from fenris.core.figures import GB, MB
from fenris.core.workspace import Workspace
from fenris.engine.reader import Reader
from fenris.writers import ticker
from fenris.writers.rules.tick import File, ProgramWrites
from tests.screen import ScriptedMachine, monitor, on_screen
from tests.support import NO_SAMPLING, tree

DATABASE = File("/srv/feed/events.db-wal"), File("/srv/feed/events.db")
INGEST = ProgramWrites(
    "ingest.py", "/dev/nvme0", 20 * MB, GB, files=DATABASE, calls=480, age=96, folder="/srv/feed"
)
BROWSER = ProgramWrites("Firefox", "/dev/nvme0", MB, 90 * GB, files=(File("/p/session", True),))


@pytest.fixture
def live(machine, monkeypatch):
    monkeypatch.setattr(ticker, "FIRST_SECONDS", 0.1)
    machine.space.settings("[drives]\nlive_seconds = 1\n")
    machine.nvme(0, "A", 200_000_000, percentage_used=10)
    scripted = ScriptedMachine(machine.root)
    scripted.programs = [INGEST, BROWSER]
    monkeypatch.setattr("fenris.drives.machine.linux.Linux", lambda _root: scripted)
    workspace = Workspace(machine.space.root, clock=lambda: machine.now)
    scripted.space = dict
    scripted.open = lambda size=(140, 40): monitor(machine.space, size, workspace)
    return scripted


def rows(screen, *names):
    """The names, in the order of their rows in the table."""
    table = screen.text().partition("since boot  files")[2]
    return sorted(names, key=table.index)


@on_screen
async def test_with_no_history_it_names_the_writer_its_file_and_its_cost(live):
    async with live.open() as screen:
        await screen.shows("10.5 MB/s. Kept up, that is 907 GB a day, and about 2.8 years left")
        await screen.shows("/srv/feed/events.db-wal, events.db", "/p/session (likely)")
        await screen.shows("ingest.py began 96 s ago in /srv/feed", "240 times a second")
        assert "ingest.py" in screen.selected()
        assert not any(word in screen.text() for word in ("trade", "Drift", "Action rate"))


@on_screen
async def test_a_small_burst_at_the_start_shows_as_its_bytes_and_as_no_daily_pace(live):
    def burst_then_quiet(tick=live.tick):
        live.programs = [] if live.looks else [INGEST._replace(bytes=300_000, age=1)]
        return tick()

    live.tick = burst_then_quiet
    async with live.open() as screen:
        await screen.shows("300 kB in ", "s: too early for a daily pace", "That may be a one-off")
        assert "too early" in screen.selected()
        assert "Kept up" not in screen.text()


@on_screen
async def test_help_on_a_writer_gives_its_own_keys_first(live):
    async with live.open() as screen:
        await screen.shows("years left")
        await screen.press("?")
        await screen.shows("Keys for")
        assert screen.text().split("Keys for ")[1].startswith("drives and writers")


@on_screen
async def test_with_no_endurance_it_gives_no_years(live, machine):
    machine.nvme(0, "A", 1, root=False)
    async with live.open() as screen:
        await screen.shows("907 GB a day, 89% of the drive's size")
        assert "years" not in screen.text()


@on_screen
async def test_ticks_build_no_report_write_nothing_and_store_no_path(live, machine, monkeypatch):
    async with live.open() as screen:
        await screen.shows("years left")
        await screen.pilot.pause(3)  # until what follows the first reading has settled
        builds, build = [], Reader.report
        monkeypatch.setattr(Reader, "report", lambda self: builds.append(1) or build(self))
        before, looks = tree(machine.space.root), live.looks
        await screen.until(lambda: live.looks >= looks + 2)
        assert (builds, tree(machine.space.root)) == ([], before)
    assert not any(b"events.db" in content for content, _ in tree(machine.space.root).values())


@on_screen
async def test_space_pauses_it_and_lets_go_of_the_machine(live):
    async with live.open() as screen:
        await screen.shows("ingest.py")
        await screen.press("space")
        await screen.until(lambda: "paused" in screen.text() and not live.open_watches)
        live.programs = [INGEST._replace(name="later.py")]
        await screen.press("space")
        await screen.shows("later.py")
    assert live.open_watches == 0


@on_screen
async def test_with_sampling_off_there_is_no_live_panel(live, machine):
    async with live.open() as screen:
        await screen.shows("Writing now")
        machine.space.settings(NO_SAMPLING)
        await screen.until(lambda: "Writing now" not in screen.text() and not live.open_watches)


@on_screen
async def test_o_sorts_and_the_selection_stays_with_its_writer(live):
    async with live.open() as screen:
        await screen.shows("▾kept up")
        await screen.press("G", "o", "o")
        await screen.shows("▾since boot")
        assert rows(screen, "ingest.py", "Firefox") == ["Firefox", "ingest.py"]
        live.programs = [*live.programs, INGEST._replace(name="huge", since_boot=999 * GB)]
        await screen.shows("huge")
        assert "Firefox" in screen.selected()
        await screen.press("g")
        assert "huge" in screen.selected()


@on_screen
async def test_w_makes_one_rec_with_the_files_and_y_copies_a_path(live, machine):
    live.programs = [INGEST._replace(files=(File("/srv/my feed/$(x).db"),))]
    async with live.open() as screen:
        await screen.shows("$(x).db")
        await screen.press("w")
        await screen.shows("Recs · 1 open")
        await screen.press("u")
        await screen.hides("Recs · 1 open")
        await screen.press("w")
        await screen.shows("Recs · 1 open")
        await screen.press("w")
        await screen.shows("Not done")
        await screen.press("y", "1")
        assert screen.app.clipboard == "'/srv/my feed/$(x).db'"
    (rec,) = (machine.space.root / "recs/storage").iterdir()
    assert "/srv/my feed/$(x).db" in rec.read_text()


@on_screen
async def test_writes_that_nobody_explains_name_nobody_and_say_why(live, machine):
    live.programs, live.unnamed = [], 50 * MB
    async with live.open() as screen:
        await screen.shows("unattributed", "No program can be named for these writes: ")
        await screen.press("w")
        await screen.shows("select a program")
    assert not (machine.space.root / "recs").exists()


@on_screen
async def test_a_writers_detail_has_its_files_and_hostile_names_stay_text(live):
    hostile = "[/] [@click=app.quit]\x1b[2J\n"
    live.programs = [INGEST._replace(name=hostile, files=(File(f"/{hostile}\udcff"),))]
    async with live.open() as screen:
        await screen.shows("[/] [@click=app.quit][2J")
        await screen.press("enter")
        await screen.shows("Files", "/[/] [@click=app.quit][2J", "Next step", "Its days")
        assert "\x1b" not in screen.text()


@on_screen
async def test_r_takes_a_reading_now(live, machine):
    async with live.open() as screen:
        await screen.shows("102 TB")
        machine.nvme(0, "A", 400_000_000, percentage_used=20)
        await screen.press("r")
        await screen.shows("read 1 drive", "205 TB")


@on_screen
async def test_a_watch_that_fails_is_a_notice_and_the_monitor_goes_on(live):
    def fail():
        raise OSError("no /proc")

    working, live.tick = live.tick, fail
    async with live.open() as screen:
        await screen.shows("the live panel failed", "102 TB")
        live.tick = working
        await screen.press("space", "space")
        await screen.shows("ingest.py")
        await screen.hides("the live panel failed")


@pytest.mark.parametrize("size", [(50, 20), (80, 24), (200, 50)])
@on_screen
async def test_the_top_writer_and_its_file_show_at_every_size(live, size):
    async with live.open(size) as screen:
        await screen.until(lambda: "▸" in screen.text() and "events.db" in screen.selected())
        assert "864 GB/day" in screen.selected()


@pytest.mark.parametrize(
    ("width", "name"), [(50, "▸backup.sh "), (80, "▸backup.sh "), (140, "▸commands of backup.sh ")]
)
@on_screen
async def test_a_shell_keeps_its_script_where_its_name_does_not_fit(live, width, name):
    live.programs = [INGEST._replace(name="commands of backup.sh")]
    async with live.open((width, 24)) as screen:
        await screen.shows(name)


@on_screen
async def test_a_program_that_has_stopped_is_not_said_to_write(live):
    async with live.open() as screen:
        await screen.shows("240 times a second")
        live.programs = []
        await screen.shows("in /srv/feed, and wrote ")


@on_screen
async def test_a_next_step_that_is_cut_off_says_so(live):
    async with live.open((80, 24)) as screen:
        await screen.shows("Next step: ")
        await screen.until(lambda: "…" in screen.text().partition("Next step: ")[2])
        assert "corrupts" not in screen.text().partition("Next step: ")[2]
