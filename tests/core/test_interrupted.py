"""A writer that is killed in the middle of a transaction costs only that transaction."""

import subprocess
import sys

import pytest

from tests.support import tree

KILLED_WRITER = """
import os, signal, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA cache_size = 1")  # so that its pages reach the file before any commit
db.execute("BEGIN IMMEDIATE")
db.execute("DELETE FROM journal")
db.execute("INSERT INTO remembered VALUES ('filler', zeroblob(1000000))")
os.kill(os.getpid(), signal.SIGKILL)
"""
EXPORT = """"Date","Action","Symbol","Description","Quantity","Price","Fees & Comm","Amount"
"06/01/2026","Buy","ACME","ACME CORP","10","$100.00","","-$1000.00"
"""


@pytest.fixture
def shown_before(space):
    space.rec("a")
    space.run("rec", "skip", "a")
    shown, state = space.json("rec", "show", "a"), space.workspace().state.path
    subprocess.run([sys.executable, "-c", KILLED_WRITER, state])
    assert state.with_name("state.db-journal").exists()
    return shown


def test_reading_shows_the_last_commit_and_writes_nothing(space, shown_before):
    before = tree(space.root)
    assert (space.json("rec", "show", "a"), space.problems()) == (shown_before, [])
    assert tree(space.root) == before


def test_an_import_of_trades_works_at_once(space, shown_before):
    space.run("trade", "import", space.write("in/export.csv", EXPORT))
    assert [trade["ticker"] for trade in space.json("trade", "list")] == ["ACME"]
    assert space.json("rec", "show", "a") == shown_before
