"""A workspace as each released format stored it. The folders in stored/ never change."""

import json
import shutil
from pathlib import Path

import pytest

from fenris.core.state import schema
from tests.app_tables import Sqlite
from tests.support import Space

STORED = Path(__file__).with_name("stored")


def holds(found, expected):
    """Later versions may add keys and reword sentences, and nothing else."""
    if isinstance(expected, dict):
        return all(
            key in ("text", "reason") or holds(found[key], value) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.parametrize("number", range(1, len(schema.MIGRATIONS) + 1))
def test_a_stored_workspace_opens_whole(tmp_path, number):
    space = Space(shutil.copytree(STORED / f"format-{number}", tmp_path / "workspace"))
    app = Sqlite(space.root / "app.db")
    for _ in ("as it is", "after a writer has opened it"):
        for command, expected in json.loads((space.root / "expected.json").read_text()).items():
            assert holds(space.json(*command.split()), expected), command
        assert "damaged" not in space.run("doctor").stdout
        space.run("sync")
    assert len(list((space.root / "recs/storage").iterdir())) == 1
    decisions = "SELECT acted_disposition FROM recommendations ORDER BY id"
    assert app.sql(decisions) == [("skipped",), ("acted_as_prescribed",)], "the owed one was sent"
    for id_ in ("owed", "paired"):
        space.run("rec", "undo", id_)
    assert app.sql(decisions) == [(None,), (None,)]


def test_a_trade_that_format_2_holds_as_removed_stays_removed(tmp_path):
    space = Space(shutil.copytree(STORED / "format-2", tmp_path / "workspace"))
    export = STORED.parent / "trades/brokers/trading212.csv"
    for options, is_back in (((), False), (("--restore",), True)):
        bolt = space.write("in/bolt.csv", export.read_text().replace("ACME", "BOLT"))
        space.run("trade", "import", bolt, *options)
        assert ("BOLT" in space.run("trade", "list").stdout) == is_back
