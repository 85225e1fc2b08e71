"""No mistake in the settings shows or stores a secret. The secret here is made up, and every
address is a socket that the test itself holds."""

import asyncio
import dataclasses
import http.server
import json
import re
import socket
import subprocess
import sys
import threading
import typing
from base64 import b64decode

import pytest
from click.testing import CliRunner

from fenris.app.cli import fenris
from fenris.core import settings_file
from fenris.core.settings import Settings
from fenris.core.workspace import real_time
from tests.screen import monitor
from tests.servers import PASSWORD
from tests.support import NO_SAMPLING

SECRET = "Zq7xWv9k"
# These look like secrets in whichever setting they are put.
MISTAKES = [
    "postgresql://me:SECRET@HOST/db",
    "env:postgresql://me:SECRET@HOST/db",
    "file:postgresql://me:SECRET@HOST/db",
    "env: json://HOST/SECRET?token=SECRET",
    "host=127.0.0.1 password=SECRET",
    "env:host=127.0.0.1 password = 'SECRET'",
    "file:Server=HOST;Pwd=SECRET",
    "postgresql://me:SECRET@SECRET@HOST/db",
    "postgresql://me:SECRET/SECRET#SECRET%zz@HOST/db",
    "http://me:SECRET/SECRET@HOST",
    "http://me:1#SECRET@HOST",
    "postgress://me:SECRET@HOST/db",
    "postgresql:/me:SECRET@HOST/db",
    "postgresql//me:SECRET@HOST/db",
    "sqlite:///postgresql://me:SECRET@HOST/db",
    "jsonn://me:SECRET@HOST/SECRET",
    "DATABASE_URL=postgresql://me:SECRET@HOST/db",
    "http://ECHO/SECRET/x?token=SECRET",
    "http://me:SECRET%40@ECHO/",
    "json://me:SECRET@ECHO/SECRET?token=SECRET",
]
# These pass for a name or a link elsewhere, so they are tried in the secret settings alone.
BARE_MISTAKES = ["SECRET", "env:SECRET", "file:SECRET", "json:/HOST/SECRET", "http://me:SECRET"]
SECRET_SETTINGS = ("database", "prometheus", "notify")
COMMANDS = [
    *("sync", "sync --dry-run", "status", "status --json", "status --line", "status --prometheus"),
    *("doctor", "doctor --repair", "alerts", "alerts --json", "alerts test", "analyze", "review"),
    *("rec list", "rec show a", "rec skip a", "trade list", "history", "weights", "backtest"),
    *("init", "export out"),
]


def places(kind=Settings, place=()):
    """Yield every setting of the classes, so that a new one is tried too. None is any name."""
    if dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            yield from places(field.type, (*place, field.name))
    elif typing.get_origin(kind) is dict:
        yield from places(typing.get_args(kind)[1], (*place, None))
    else:
        yield place


PLACES = list(places())


def assignment(place, value, name="trades"):
    keys = (json.dumps(key or name) for key in place)
    return f"{'.'.join(keys)} = {json.dumps([value] if place[-1] == 'notify' else value)}\n"


def is_secret(place):
    return place[-1] in SECRET_SETTINGS


class Echo(http.server.BaseHTTPRequestHandler):
    """A server that refuses each request, and quotes all that it was sent."""

    def do_GET(self):
        login = b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        self.server.asked.append(self.path)
        self.send_response(404, f"No {self.path[:40]}")
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"{login} can't have {self.path}".encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def echo():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def filled(echo, monkeypatch):
    """Yield a function that fills in the secret and the addresses. No host name is looked up."""
    look_up, names = socket.getaddrinfo, []

    def only_loopback(host, *arguments, **options):
        names.append(host)
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    def fill(mistake):
        mistake = mistake.replace("HOST", f"127.0.0.1:{refusing.getsockname()[1]}")
        return mistake.replace("ECHO", f"127.0.0.1:{echo.server_port}").replace("SECRET", SECRET)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        yield fill
    assert set(names) <= {"127.0.0.1"}


@pytest.fixture
def home(space, tmp_path, monkeypatch):
    """Return a workspace on the real clock, with a drive to export and an alert to send."""
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
        (tmp_path / variable).mkdir(mode=0o700)
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.chdir(tmp_path)
    space.now = real_time()
    space.days([50] * 3, rating=None)
    space.decided("ssssss", acted_at=space.now, created_at=space.now)
    space.rec("a", "trades")
    space.now = None
    return space


def outputs(space, commands):
    runner, folder = CliRunner(), ["--dir", str(space.root)]
    for command in commands:
        result = runner.invoke(fenris, [*folder, *command.split()], catch_exceptions=False)
        assert "Usage:" not in result.output
        yield result.output


async def screens(space):
    async with monitor(space, size=(160, 200)) as screen:
        first = screen.text()
        await screen.press("!")
        return first + screen.text() + repr(screen.app.main.report.notices)


def assert_kept(space, *shown, typed=("fenris.toml",)):
    secret = SECRET.lower()
    assert [line for line in "\n".join(shown).splitlines() if secret in line.lower()] == []
    for path in space.root.parent.rglob("*"):
        assert secret not in path.name.lower()
        if path.is_file() and path.name not in typed:
            assert secret.encode() not in path.read_bytes().lower(), path


@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_slip_in_each_setting_is_named_and_left_out(space, filled, mistake):
    """The settings are all tried in one file, since checking a file is slow."""
    mistake = filled(mistake)
    plain = [place for place in PLACES if not is_secret(place) and place[0] != "tables"]
    tables = [place for place in PLACES if not is_secret(place) and place[0] == "tables"]
    names = dict(zip(tables, ("trades", "prices", "verdicts"), strict=True))
    lines = [assignment(place, mistake, names.get(place, "home")) for place in plain + tables]
    named = [".".join(key or names.get(place, "home") for key in place) for place in plain + tables]
    for table in {place[:end] for place in plain for end in range(len(place))}:
        lines.append(assignment((*table, mistake), "x", "home"))
        named.append(".".join(key or "home" for key in (*table, "***")))
    loaded = settings_file.load(space.settings("".join(lines)))
    assert SECRET not in repr(loaded)
    said = {each.message.partition(": ")[0]: each for each in loaded.problems}
    assert sorted(said) == sorted(named)
    assert all("a URL goes in" in each.message and each.line for each in said.values())


def test_no_slip_shows_or_stores_the_secret(home, filled, receiver):
    """Each mistake is a door's database and a receiver, and one is in every other setting."""
    mistakes = [filled(mistake) for mistake in MISTAKES + BARE_MISTAKES]
    lines = [f"doors.d{n}.database = {json.dumps(mistake)}\n" for n, mistake in enumerate(mistakes)]
    others = [place for place in PLACES if place[-1] not in ("sample", "notify")]
    lines += [assignment(place, mistakes[0], "prices") for place in others]
    lines.append(assignment(("doors", mistakes[0], "read_only"), False))
    lines.append(f"alerts.notify = {json.dumps([*mistakes, receiver.url])}")
    home.settings("drives.sample = false\n" + "".join(lines))
    shown = "\n".join(outputs(home, COMMANDS))
    assert_kept(home, shown, asyncio.run(screens(home)), *receiver.messages)
    assert any(message.startswith("home") for message in receiver.messages), "an alert was sent"
    for n in range(len(mistakes)):
        assert f"receiver {n + 1}: " in shown
        assert re.search(rf"\bd{n}(\.database)?: ", shown)


@pytest.mark.parametrize("mistake", MISTAKES + BARE_MISTAKES)
def test_no_slip_in_the_prometheus_url_shows_or_stores_it(home, filled, mistake):
    home.settings(NO_SAMPLING + assignment(["prometheus"], filled(mistake)))
    shown = "\n".join(outputs(home, ["sync", "status --json"]))
    assert "drives.prometheus" in shown
    assert_kept(home, shown)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[doors.a]\ndatabase = URL", ":4: broken TOML"),
        ('[doors.a]\ndatabase = "URL', "with the quotes"),
        ('[doors.a]\ndatabase = "URL\\q"', ":4: broken TOML"),
        ("URL", ":3: broken TOML"),
        ('[doors."URL"]\n[doors."URL"]', "Cannot declare this name twice"),
        ('a = {"URL" = 1, "URL" = 2}', "Duplicate inline table key this name"),
        ('"URL" = {}\n"URL".b = 1', ":4: broken TOML"),
        ('[doors.a]\ndatabse = "URL"', "doors.a.databse: it looks like a URL"),
        ('[doors.a]\ndatabase = ["URL"]', "doors.a.database.0: "),
        ('[doors.a]\npassword = "SECRET"', "put it in the URL"),
        ('[doors.a.match]\npassword = "SECRET"', "put it in the URL"),
        ('[doors.a]\ntoken = "SECRET"', "doors.a.token: there is no such setting"),
        ('[doors.a]\nwindow_days = "SECRET"', "valid integer"),
        ('[alerts]\nnotify = "URL"', 'write notify = ["URL"]'),
        ('[alerts]\nnotify = ["env:A", {url = "URL"}]', "alerts.notify"),
        ('[alerts]\nnotify = ["env:URL", "file:URL"]', "receiver 2: file: takes the path"),
        ('[doors.a]\ndatabase = "env:URL"', "before a URL, remove env:"),
        ('[tables.trades]\npath = "url.txt"', "url.txt"),
    ],
)
def test_a_slip_in_the_syntax_a_name_or_a_type_is_explained(home, filled, text, said):
    url = filled("postgresql://me:SECRET@HOST/db")
    home.write("url.txt", url)
    home.settings(NO_SAMPLING + filled(text).replace("URL", url))
    shown = list(outputs(home, ["doctor", "sync", "status --json", "alerts test"]))
    assert said in " ".join(shown[0].split())
    assert_kept(home, *shown, typed=("fenris.toml", "url.txt"))


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("me:SECRET@SERVER/postgres", "check the user and the password"),
        ("me:a%SECRET#/@SERVER/postgres", "% is written %25"),
        ("me;SECRET@SERVER/postgres", "password"),
        ("me:a@SECRET?b@SERVER/postgres", "write it as %40"),
        ("me:a@SECRET?b=c@SERVER/postgres", "write it as %40"),
        ("SERVER/postgres?password=a@SECRET", "write it as %40"),
        ("LOGIN@SERVER/postgres;password=SECRET", "where a name belongs"),
        ("LOGIN@SERVER/postgres?sslmode=require?password=SECRET", "where a name belongs"),
        ("LOGIN@SERVER/postgres?pasword=SECRET", "remove that parameter"),
        ("LOGIN@SERVER/postgres\nKEY=SECRET", "a second line"),
    ],
)
def test_a_database_never_quotes_a_stray_password(home, postgres, filled, url, said):
    login, _, server = postgres.url.split("/")[2].rpartition("@")
    home.write(
        "url", f"postgresql://{filled(url)}".replace("SERVER", server).replace("LOGIN", login)
    )
    home.settings(f'{NO_SAMPLING}[doors.a]\ndatabase = "file:url"')
    shown = list(outputs(home, ["sync", "status --json"]))
    assert all(said in text and PASSWORD not in text for text in shown)
    assert_kept(home, *shown, typed=["url"])


def test_what_only_resembles_a_secret_is_kept(space):
    door = {
        "path": "/run/user/1000/gvfs/sftp:host=nas,user=me@home/recs",
        "corpus": "notes/me@work",
        "database": "file:///etc/fenris/url",
        "match.source": "https://example.com/@me",
        "match.token": "BTC",
        "exclude.sender": "mailto:*@example.com",
    }
    text = "".join(f'doors.a.{name} = "{value}"\n' for name, value in door.items())
    assert settings_file.load(space.settings(f'{text}keys.skip = ":,@"')).problems == ()


def test_a_receiver_keeps_its_number_beside_one_that_is_wrong(home, receiver):
    home.settings(f'{NO_SAMPLING}[alerts]\nnotify = ["env:{receiver.url}", "{receiver.url}"]')
    result = home.run("alerts", "test", status=1)
    assert "receiver 1: env: takes" in result.stderr
    assert "receiver 2 took the test" in result.stdout


def test_the_query_of_a_prometheus_url_is_sent_along(home, echo, filled):
    home.settings(filled(f'{NO_SAMPLING}prometheus = "http://ECHO/?token=SECRET"'))
    assert "token=***" in home.refused("sync")
    assert echo.asked[-1].startswith(f"/api/v1/query_range?token={SECRET}&query=")


CRASH = """
import pathlib, sys
from fenris.core.workspace import Workspace
from fenris.app.monitor.app import Monitor

def crash(self, settings):
    url = settings.alerts.notify[0]
    raise RuntimeError("made to crash")

Monitor._follow = crash
Monitor(Workspace(pathlib.Path(sys.argv[1]))).run(headless=True)
"""


def test_a_crash_of_the_monitor_prints_no_variables(space, filled):
    space.settings(filled(f'{NO_SAMPLING}[alerts]\nnotify = ["json://me:SECRET@HOST"]'))
    command = [sys.executable, "-c", CRASH, space.root]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert "RuntimeError: made to crash" in result.stderr
    assert SECRET not in result.stdout + result.stderr
