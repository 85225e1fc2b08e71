"""Random bad bytes in a stored workspace. For many more seeds than the suite tries:

python -m tests.core.damaging state.db 0 1000
"""

import shutil
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

from click.testing import CliRunner

from fenris.app.cli import fenris
from fenris.core.state.salvage import is_sound
from fenris.core.times import iso
from tests.support import CHECKOUT, NOW, Space

OTHER_COMMANDS = (
    "status --json",
    "status --prometheus",
    "rec list",
    "rec show paired",
    "rec skip later",
    "rec undo",
    "alerts --all",
    "analyze",
    "weights history",
    "history",
    "review",
    "backtest",
    "trade list",
    "trade remove acme",
    "baseline GEN3 300TB",
)


def stored_workspace(folder):
    """Return a copy of the stored workspace that has rows in every table."""
    return Space(shutil.copytree(CHECKOUT / "tests/stored/format-2", folder / "workspace"))


def flip_bytes(path, random):
    """Most of the file is empty, so the bytes are picked in and beside what it holds."""
    data = bytearray(path.read_bytes())
    filled = [place for place in range(1, len(data)) if data[place] or data[place - 1]]
    for place in random.sample(filled, random.choice((1, 3, 10))):
        data[place] ^= random.choice((1 << random.randrange(8), random.randrange(1, 256)))
    path.write_bytes(data)


def survives(space, command):
    """Run a command and return its output. It may refuse, but a crash is raised here."""
    words = ["--dir", str(space.root), "--now", iso(NOW), *command.split()]
    return CliRunner().invoke(fenris, words, catch_exceptions=False).output


def try_state(folder, seed):
    space, random = stored_workspace(folder), Random(seed)
    path = space.workspace().state.path
    flip_bytes(path, random)
    was_sound, status = is_sound(path), survives(space, "status")
    assert "Rec later" in survives(space, "rec show later") and "finance" in status
    for command in (*random.sample(OTHER_COMMANDS, 2), "sync"):
        said = survives(space, command)
        assert not was_sound or "it is damaged" not in said, "what reading finds, repair must"
    assert "it is damaged" not in space.run("doctor", "--repair").output
    assert is_sound(path)


def try_cache(folder, seed):
    space = stored_workspace(folder)
    space.run("sync")
    before = space.json()
    flip_bytes(space.workspace().cache.path, Random(seed))
    assert space.json() == before
    space.rec("new")
    space.days([1, 2], rating=None)
    space.run("sync")
    assert space.workspace().cache.load(str(space.root / "days/ssd.csv")) is not None


if __name__ == "__main__":
    attempt = {"state.db": try_state, "cache.db": try_cache}[sys.argv[1]]
    for seed in range(*map(int, sys.argv[2:])):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                attempt(Path(scratch), seed)
            except Exception:
                print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
        if seed % 50 == 49:
            print(f"tried up to seed {seed}", flush=True)
