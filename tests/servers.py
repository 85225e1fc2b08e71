"""Real servers on loopback, which the tests start and stop themselves."""

import glob
import http.server
import json
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from tests.support import free_port, need

PASSWORD = "s3cret-pa55"


class Postgres:
    def __init__(self):
        found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [shutil.which("initdb")]
        self.bin = Path(need(found[-1], "PostgreSQL's server")).parent
        self.psycopg = pytest.importorskip("psycopg")
        self.folder = Path(tempfile.mkdtemp(prefix="fenris-pg-"))
        self.port = free_port()
        self.url = f"postgres://app:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
        self._run("initdb", "-U", "app", "-A", "password", "--pwfile=password", "-N", "-E", "UTF8")
        self.running = False

    def start(self):
        options = f"-F -p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        if not self.running:
            self._run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        self.running = True

    def stop(self):
        if self.running:
            self._run("pg_ctl", "-w", "-m", "fast", "stop")
        self.running = False

    def sql(self, statement, *values):
        with self.psycopg.connect(self.url, autocommit=True) as db:
            cursor = db.execute(statement.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else None

    def _run(self, name, *arguments):
        user = ["/usr/sbin/runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        command = [*user, self.bin / name, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class Receiver:
    """Takes Apprise's json:// messages."""

    def __init__(self):
        self.port, self.messages, self._server = free_port(), [], None
        self.url = f"json://user:{PASSWORD}@127.0.0.1:{self.port}/hook"

    def start(self):
        messages = self.messages

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                messages.append(json.loads(body)["message"])
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = http.server.HTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        self._server = None
