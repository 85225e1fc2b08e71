"""Prints what Fenris says of the writers. One process runs all commands: emulation is slow."""

import json
import tempfile

from click.testing import CliRunner

from fenris.app.cli import fenris


def run(*arguments):
    result = CliRunner().invoke(fenris, ["--dir", folder, *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


with tempfile.TemporaryDirectory() as folder:
    run("collect")
    top = json.loads(run("top", "--seconds", "16", "--json"))
    run("collect")
    status = json.loads(run("status", "--json"))
    doctor = run("doctor")
commands = [line for line in doctor.splitlines() if "| sudo " in line]
print(json.dumps({"top": top, "status": status, "doctor": doctor, "commands": commands}))
