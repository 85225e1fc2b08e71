"""What people paste, through the real command."""

import json
import os
import pty
import random
import subprocess
import sys
from pathlib import Path

import pytest

from fenris.core.figures import GIB, MIB
from fenris.core.problems import BadInput
from fenris.core.times import HOUR, seconds
from fenris.drives.importers import formats
from fenris.drives.importers.document import Document, Options
from fenris.drives.rules.identity import is_unnamed
from fenris.drives.section import DrivesSection
from tests.hardware import nvme_report
from tests.support import ago, mangled

PASTED = Path(__file__).parent / "pasted"
TIME = ("--time", "2026-12-20T10:00Z")
UNIT = 512_000


@pytest.fixture(autouse=True)
def _after_the_reports(space):
    space.now = space.now.replace(year=2026, month=12, day=21)


def pasted(name):
    return (PASTED / name).read_text()


def figures(space):
    """Each drive's serial, and its newest bytes, percent used and hours."""
    newest = ((drive.serial, drive.readings[-1]) for drive in space.report()[DrivesSection].ssds)
    found = [(serial, r.counter, r.percent_used, r.power_on_hours) for serial, r in newest]
    return sorted(found, key=lambda each: each[1] or 0)


def run(space, content, *flags, status=0):
    return space.run("import", space.write("in/paste.txt", content), *flags, status=status).stdout


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    document = Document("paste", data, Options(time=10**9, **options), lambda _: None)
    return formats.samples_of(document)


CASES = {
    "no-banner-two-drives.txt": (
        (),
        [("FLD0010A", 10303209875968, 3, 9000), ("FLD0010C", 209983209875968, 39, 30000)],
    ),
    "masked-serial.txt": ((), [(None, 5176945664000, 1, 900), (None, 358456945664000, 40, 20000)]),
    "excerpt.txt": ((*TIME, "--serial", "A"), [("A", 31345834496000, 5, 4100)]),
    "indented.txt": ((), [("FLD0013A", 17123612160000, 2, 3000)]),
    "json-after-prompt.txt": ((), [("FLD0014A", 10922723328000, 1, 1500)]),
    "sata-A-only.txt": (
        (*TIME, "--serial", "A", "--unit", "512"),
        [("A", 25663209875968, 10, 20000)],
    ),
    "nvme-cli-text.txt": ((*TIME, "--serial", "A"), [("A", 45119209472000, 6, 7310)]),
    "nvme-cli-json.json": ((*TIME, "--serial", "A"), [("A", 39487209472000, 5, 6400)]),
    "crystaldiskinfo.txt": (("--tz", "UTC"), [("FLD0022A", 34359738368000, 4, 5210)]),
    "scrutiny.json": ((), [("FLD0024A", 28223209472000, 4, 6000)]),
    "backblaze.csv": (("--unit", "512"), [("FLD0025A", 20543209875968, 5, 9000)]),
    "own-log.csv": (("--serial", "A"), [("A", 20300000000000, None, None)]),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_paste_gives_its_figures_and_only_once(space, name):
    flags, expected = CASES[name]
    first = space.json("import", PASTED / name, *flags)
    again = space.json("import", PASTED / name, *flags)
    assert (again["imported"], again["duplicates"]) == (0, first["imported"])
    assert figures(space) == expected


def margin(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


WRAPPINGS = {
    "quoted": margin("> "),
    "quoted twice": margin(">> > "),
    "tabbed": margin("\t"),
    "fenced": lambda text: f"Mine says:\n\n```console\n[me@nas ~]$ sudo it\n{text}\n```\nThanks!",
    "in a forum's tags": lambda text: f"[CODE]{text}\n[/CODE]",
    "from a web page": lambda text: text.replace("  ", "\xa0 "),
    "in colour": margin("\x1b[0m"),
    "from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}
REPORTS = [name for name in CASES if not name.endswith(".csv")]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("name", REPORTS)
def test_what_surrounds_a_report_changes_nothing(name, wrapping):
    assert read(WRAPPINGS[wrapping](pasted(name))) == read(pasted(name))


def test_one_paste_may_hold_several_formats():
    names = ["indented.txt", "nvme-cli-text.txt", "crystaldiskinfo.txt", "json-after-prompt.txt"]
    apart = [sample for name in names for sample in read(pasted(name))]
    together = read("\n".join(map(pasted, names)))
    assert sorted(together, key=repr) == sorted(apart, key=repr)


@pytest.mark.parametrize("first", ["excerpt.txt", "indented.txt", "no-banner-two-drives.txt"])
@pytest.mark.parametrize("second", ["excerpt.txt", "no-banner-two-drives.txt"])
def test_reports_with_nothing_between_them_stay_apart(first, second):
    assert read(pasted(first) + pasted(second)) == read(pasted(first)) + read(pasted(second))


def test_a_grep_of_two_drives_gives_two_drives(space):
    lines = "Percentage Used: 2%\nData Units Written: {} [1 TB]\n"
    run(space, lines.format("9,000,000") + lines.format("2,000,000"), *TIME)
    assert figures(space) == [(None, 2 * 10**6 * UNIT, 2, None), (None, 9 * 10**6 * UNIT, 2, None)]


def test_a_grep_with_no_count_is_not_blamed_on_the_drive(space):
    assert "data units written is missing" in run(space, "Percentage Used: 0%\n", *TIME, status=1)
    assert "is missing" in read("Percentage Used: 7%\n")[0].advice


@pytest.mark.parametrize(
    ("name", "end"), [("excerpt.txt", "61,22"), ("nvme-cli-text.txt", "88,12")]
)
def test_a_count_that_is_cut_short_is_not_taken_for_a_small_one(name, end):
    [sample] = read(pasted(name).partition(end)[0] + end)
    assert sample.reading.counter is None


NVME_CLI_2 = """NVME Identify Controller:
sn        : N2
mn        : Acme N2
fr        : 1.1
Smart Log for NVME device:nvme0 namespace-id:ffffffff
critical_warning\t\t\t: 0x4
      Available Spare[0]             : 0
temperature\t\t\t\t: 122 °F (323 K)
available_spare\t\t\t\t: 90%
percentage_used\t\t\t\t: 7%
Data Units Written\t\t\t: 88123456 (45.12 TB)
power_on_hours\t\t\t\t: 1.234
"""
NVME_CLI_2_JSON = """{"sn": "N2   ", "mn": "Acme N2  ", "fr": "1.1"}
{"critical_warning": {"value": 4}, "temperature": 323, "avail_spare": 90, "percent_used": 7,
 "data_units_written": "88,123,456", "power_on_hours": "1234"}"""


@pytest.mark.parametrize("text", [NVME_CLI_2, NVME_CLI_2_JSON])
def test_nvme_cli_2_is_read_with_the_identity_before_it(text):
    [sample] = read(text)
    reading = sample.reading
    assert (sample.model, sample.serial, reading.counter) == ("Acme N2", "N2", 88123456 * UNIT)
    assert (reading.percent_used, reading.power_on_hours) == (7, 1234)
    assert (reading.health.critical_warning, reading.health.spare) == (4, 90)


CRYSTAL_SATA = """
           Model : Acme S1
   Serial Number : S1
       Disk Size : 500,1 GB (8,4/137,4/500,1/500,1)
   Rotation Rate : ---- (SSD)
  Power On Hours : 300 {hours}
     Host Writes : 1000 GB
     NAND Writes : 7000 GB
   Health Status : {good} (91 %)

ID Cur Wor Thr RawValues(6) Attribute Name
09 _99 _99 __0 00000000012C {hours}
F1 100 100 --- 000000007D05 {good}
"""


@pytest.mark.parametrize(
    ("encoding", "hours", "good"),
    [
        ("utf-8", "Std.", "Gut"),
        ("utf-16", "小时", "良好"),
        ("shift_jis", "時間、", "正常"),
        ("cp1251", "ч", "Хорошо"),
    ],
)
def test_crystaldiskinfo_is_read_in_any_language_with_all_its_drives(space, encoding, hours, good):
    text = pasted("crystaldiskinfo.txt") + CRYSTAL_SATA.format(hours=hours, good=good)
    run(space, text.encode(encoding), "--tz", "+02:00")
    assert figures(space) == [("S1", 0x7D05 * 32 * MIB, 9, 300), CASES["crystaldiskinfo.txt"][1][0]]
    assert {drive.readings[0].at // HOUR % 24 for drive in space.report()[DrivesSection].ssds} == {
        8
    }


def crystal_folder(space, name="Acme N1 1TBFLD0022A", **logs):
    space.write(f"Smart/{name}/Smart.ini", f"[{name}]\n")
    for log, lines in logs.items():
        space.write(f"Smart/{name}/{log}.csv", "".join(f"2026/{line}\r\n" for line in lines))
    return space.root / "Smart"


def test_crystaldiskinfos_folder_is_the_history_of_the_drive_in_its_text(space):
    folder = crystal_folder(
        space,
        HostWrites=["01/01 10:00:00,100", "10/25 02:50:00,200", "10/25 02:10:00,205", "\0\0x"],
        Life=["01/01 10:00:00,100", "06/01 10:00:00,98"],
        Temperature=["01/01 10:00:00,30", "01/01 10:10:00,31"],
        ReallocatedSectorsCount=["01/01 10:00:00,0", "06/01 10:00:00,2"],
        **{"05": ["01/01 10:00:00,0"]},
    )
    crystal_folder(space, "ST4000Z1", Temperature=["01/01 10:00:00,30"])
    result = space.json("import", folder, PASTED / "crystaldiskinfo.txt", "--tz", "Europe/Berlin")
    assert ["hard disk" in each["reason"] for each in result["skipped"]] == [True]
    assert "garbled" in result["notes"][0]["note"]
    [drive] = space.report()[DrivesSection].ssds
    found = [(r.counter // GIB, r.percent_used) for r in drive.readings]
    assert found == [(100, 0), (100, 2), (200, 2), (205, 2), (32000, 4)]
    assert [r.health.reallocated for r in drive.readings] == [None] * 5
    again = space.json(
        "import", *(folder / "Acme N1 1TBFLD0022A").iterdir(), "--tz", "Europe/Berlin"
    )
    assert (again["imported"], again["duplicates"], again["skipped"]) == (0, 4, [])


def test_a_sata_drives_folder_gives_its_bad_sectors(space):
    logs = {"HostWrites": 5, "05": 100, "ReallocatedSectorsCount": 8, "Temperature": 41}
    logs = {name: [f"01/01 10:00:00,{value}"] for name, value in logs.items()}
    space.run("import", crystal_folder(space, "CT500MX500SSD1E1", **logs))
    [reading] = space.report()[DrivesSection].ssds[0].readings
    assert (reading.counter, reading.health.reallocated, reading.temperature) == (5 * GIB, 8, 41)


def scrutiny(model, attrs):
    results = [
        {"date": f"2026-12-{day}T00:00:00.5+01:00", "power_on_hours": day, "attrs": attrs(day)}
        for day in (20, 19)
    ]
    device = {"model_name": model, "serial_number": "S", "rotational_speed": 0}
    return json.dumps({"success": True, "data": {"device": device, "smart_results": results}})


def test_scrutinys_current_layout_gives_its_history():
    def nvme(day):
        return {"data_units_written": {"attribute_id": "data_units_written", "value": day}}

    def sata(day):
        return {"241": {"attribute_id": 241, "value": 99, "raw_value": day * 10**8}}

    assert [s.reading.counter for s in read(scrutiny("N", nvme))] == [20 * UNIT, 19 * UNIT]
    found = read(scrutiny("Samsung SSD 860 EVO 500GB", sata))
    assert [s.reading.counter for s in found] == [20 * 10**8 * 512, 19 * 10**8 * 512]


def test_scrutinys_old_layout_gives_the_history_under_its_attributes():
    answer = json.loads(pasted("scrutiny.json"))
    del answer["data"]["smart_results"][1:]
    row = answer["data"]["smart_results"][0]["nvme_attributes"][1]
    row["history"] = [row | {"value": 5, "smart_id": 1, "CreatedAt": "2026-01-01T00:00:00Z"}]
    assert [s.reading.counter for s in read(json.dumps(answer))] == [55123456 * UNIT, 5 * UNIT]


def test_backblazes_hard_disks_and_bad_rows_are_left_out_with_a_word(space):
    text = (
        "date,serial_number,model,smart_3_raw,smart_10_raw,smart_241_raw\n"
        "2/3/26,H1,ST4000DM000,0,0,50000000000\n"
        "2/3/26,S1,Samsung SSD 860 EVO 500GB,,,40000000000\n"
        "2/3/26,S2,Samsung SSD 860 EVO 500GB,,,4.1E+10\n"
    )
    said = run(space, text.replace("\n", "\r"))
    assert "1 row of hard disks left out" in said
    assert "smart_241_raw is not a plain whole number" in said
    assert "2026-02-03" in said
    assert figures(space) == [("S1", 4 * 10**10 * 512, None, None)]


@pytest.mark.parametrize(
    "mask", ["<-CENSORED->", "[removed]", "S4EW********", "S4EWNXXXXXXX", "S4EW...", "(mine)", "--"]
)
def test_two_drives_under_one_mask_stay_apart_and_each_keeps_its_history(space, mask):
    for day in (3, 2, 1):
        for units, hours in ((10**8, 9000), (10**6, 500)):
            report = nvme_report(units=units - day, at=ago(day), serial=mask)
            report["nvme_smart_health_information_log"]["power_on_hours"] = hours - day
            assert "--serial gives one" in run(space, json.dumps(report))
    drives = sorted(
        [r.counter // UNIT for r in d.readings] for d in space.report()[DrivesSection].ssds
    )
    assert drives == [[units - day for day in (3, 2, 1)] for units in (10**6, 10**8)]


def test_real_serials_are_no_masks():
    serials = ("S4EWNX0N123456X", "WD-WX11A", "50026B7683", "BTYF 0123_4", "2J.40", "SERIAL1")
    assert not any(map(is_unnamed, serials))


def test_a_drive_that_is_stored_under_its_mask_goes_on(space):
    first = pasted("masked-serial.txt").split("\nsmartctl ")[0]
    run(space, first, "--serial", "<-CENSORED->")
    run(space, first.replace("Dec 18", "Dec 19").replace("700,111", "700,222"))
    assert figures(space) == [("<-CENSORED->", 700222222 * UNIT, 40, 20000)]


def test_one_serial_is_not_given_to_two_drives(space):
    assert "first alone" in run(space, pasted("masked-serial.txt"), "--serial", "A")
    assert [each[0] for each in figures(space)] == [None, "A"]


@pytest.mark.parametrize(
    ("content", "name", "remedy"),
    [
        (pasted("hdsentinel.txt"), "Hard Disk Sentinel", "smartctl -x"),
        (pasted("metrics-dump.prom"), "smartctl_exporter", "drives.prometheus"),
        (pasted("own-log.csv"), "no column serial", "--serial"),
        ("time,serial\n2026-01-01,A\n", "no column total_bytes", "header"),
        ('{"success": true, "data": {"summary": {}}}', "Scrutiny", "/details"),
        ("HWiNFO64 v8.00\n", "HWiNFO", "Edit > Copy"),
        ("ID,Description,Threshold,Current Value,Worst Value\n", "Magician", "Edit > Copy"),
        (b"\x89PNG\r\n\x1a\n", "picture", "smartctl -x"),
        (b"%PDF-1.7", "PDF", "plain text"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "Office document", "CSV"),
        (b"PK\x03\x04" + bytes(26) + b"Smart/", "archive", "unpack"),
        (b"\xfd7zXZ\0", "archive", "unpack"),
        (b"", "empty", ""),
        ("/dev/sda -d scsi # /dev/sda, SCSI device\n", "list of devices", "one of them"),
        (
            "smartctl 7.4 x\nSmartctl open device: /dev/sda failed: Permission denied\n",
            "denied",
            "",
        ),
        (pasted("indented.txt").split("=== START OF SMART")[0], "ends before", "all that"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_read_is_named_with_what_to_do(space, content, name, remedy):
    said = run(space, content, status=1)
    assert name in said
    assert remedy in said


def test_a_pipe_with_no_time_in_it_is_of_now_and_says_so(space):
    assert "of now" in space.run("import", "-", input=pasted("nvme-cli-text.txt")).stdout
    assert space.report()[DrivesSection].ssds[0].readings[0].at == seconds(space.now)
    assert "of now" not in space.run("import", "-", input=pasted("indented.txt")).stdout
    assert "is empty" in space.run("import", "-", input="\n", status=1).stderr


def test_a_rating_that_gives_no_lifespan_says_what_is_lacking(space):
    space.run("import", PASTED / "indented.txt")
    assert "import a reading from" in space.run("baseline", space.drive()["id"], "600TB").stdout


def import_from(space, stdin, status=1):
    command = [sys.executable, "-m", "fenris", "--dir", space.root, "import", "-"]
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status
    return done.stdout + done.stderr


def test_a_redirected_file_is_not_of_now(space):
    with (PASTED / "excerpt.txt").open() as file:
        assert "--time" in import_from(space, file)


@pytest.mark.parametrize(
    ("typed", "status", "answer"),
    [(pasted("indented.txt"), 0, "gained 1 date, 2026-12-20\n"), ("", 1, "is empty")],
    ids=["a report", "nothing"],
)
def test_a_terminal_is_asked_for_a_paste_that_ends_at_one_ctrl_d(space, typed, status, answer):
    ours, theirs = pty.openpty()
    try:
        os.write(ours, f"{typed}\n\x04".encode())
        said = import_from(space, theirs, status)
    finally:
        os.close(ours)
        os.close(theirs)
    assert "paste the report" in said
    assert answer in said


SEEDS = {path.name: path.read_bytes() for path in sorted(PASTED.iterdir())} | {
    "nvme-cli 2": NVME_CLI_2.encode(),
    "nvme-cli 2 JSON": NVME_CLI_2_JSON.encode(),
    "CrystalDiskInfo SATA": CRYSTAL_SATA.encode(),
}


@pytest.mark.parametrize("name", SEEDS)
def test_mangled_input_gives_samples_or_a_reason(name):
    chance = random.Random(name)
    for _ in range(150):
        try:
            samples = read(mangled(SEEDS[name], chance), serial="A")
        except BadInput as error:
            assert str(error)
        else:
            assert all(s.reading.counter is None or s.reading.counter >= 0 for s in samples)


def test_a_mangled_folder_gives_samples_or_a_reason(space):
    chance, log = random.Random(1), b"2026/01/01 10:00:00,100\n2026/01/02 10:00:00,101\n"
    folder = crystal_folder(space, "A") / "A"
    for _ in range(150):
        for name in ("HostWrites", "Life"):
            (folder / f"{name}.csv").write_bytes(mangled(log, chance))
        try:
            times = [s.reading.at for s in formats.read(folder, Options(), lambda _: None)]
        except BadInput as error:
            assert str(error)
        else:
            assert times == sorted(set(times))
