import sqlite3
import threading
from contextlib import closing

import pytest

from fenris.app.monitor.watcher import Watcher
from fenris.trades.section import TradesSection
from tests.support import eventually

MAP = 'columns = { id = "Ref", ticker = "Symbol", realized_pnl = "P&L" }\n'
THEIRS = "Ref,id,Symbol,P&L\nt1,9,AAA,5\n"


def trades(space):
    return [(trade.id, trade.ticker, trade.pnl) for trade in space.report()[TradesSection].all]


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_a_file_elsewhere_is_read_and_written_under_its_own_headings(space):
    path = space.write("../books/log.txt", THEIRS)
    space.write("trades.csv", "id,realized_pnl\nother,1\n")
    space.settings(f'[tables.trades]\npath = "../books/log.txt"\n{MAP}')
    space.run("trade", "add", "BBB", "--pnl", "7")
    assert trades(space) == [("t1", "AAA", 5), ("t2", "BBB", 7)]
    assert path.read_text().startswith("Ref,id,Symbol,P&L")
    assert space.problems() == []


@pytest.mark.parametrize("name", ["new.csv", "new.jsonl"])
def test_a_missing_file_is_a_problem_until_a_trade_makes_it(space, name):
    space.settings(f'[tables.trades]\npath = "{name}"\n{MAP}')
    [(_, _, message)] = space.problems()
    assert message.startswith(f"tables.trades.path: there is no file {space.root / name}")
    space.run("trade", "add", "BBB", "--pnl", "7")
    assert "P&L" in (space.root / name).read_text()
    assert (trades(space), space.problems()) == ([("t1", "BBB", 7)], [])


def test_a_database_table_is_read_and_written_under_its_own_names(space):
    sql(space.root / "app.db", 'CREATE TABLE log ("Ref", "Symbol", "P&L", entry_at, exit_at)')
    space.settings(f'[tables.trades]\ndatabase = "sqlite:///app.db"\ntable = "log"\n{MAP}')
    space.run("trade", "add", "BBB", "--pnl", "7", "--id", "x")
    assert (trades(space), space.problems()) == ([("x", "BBB", 7)], [])


def test_a_changed_map_is_not_answered_from_the_cache(space):
    space.write("log.csv", "id,gross,net\nt1,5,4\n")
    for heading, pnl in (("gross", 5), ("net", 4)):
        space.settings(f'[tables.trades]\npath = "log.csv"\ncolumns.realized_pnl = "{heading}"')
        space.run("sync")
        assert trades(space) == [("t1", None, pnl)]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('path = "log.csv"\ndatabase = "sqlite:///a.db"', "both a path and a database"),
        (MAP, "neither a path nor a database"),
        ('path = "log.csv"\ntable = "log"', "only a database has tables"),
        ('path = "log.csv"\ncolums.id = "Ref"', "no such setting"),
        ('path = "log.csv"\ncolumns.id = 3', "should be a valid string"),
        ('path = "log.csv"\ncolumns.Symbol = "ticker"', 'write ours = "theirs"'),
        ('path = "log.csv"\ncolumns = { id = "Ref", ticker = "ref" }', "for two columns"),
        ('path = "log.csv"\ncolumns = { qty = "a", quantity = "b" }', "qty is given twice"),
        ('path = "log.csv"\ncolumns.id = " "', "id has no heading"),
        ('path = "log.csv"\ncolumns.fees = "Costs"', "(for fees); correct `columns`"),
    ],
)
def test_wrong_settings_are_one_problem_and_nothing_is_read_or_written(space, lines, said):
    files = [space.write("log.csv", THEIRS), space.write("trades.csv", THEIRS)]
    space.settings(f"[tables.trades]\n{lines}\n")
    [(_, _, message)] = space.problems()
    assert said in message
    assert trades(space) == []
    space.refused("trade", "add", "BBB", "--pnl", "7")
    assert [path.read_text() for path in files] == [THEIRS, THEIRS]


def test_a_mapped_key_that_no_json_line_has_is_named(space):
    space.write("log.jsonl", '{"id": "t1", "profit": 5}\n')
    space.settings('[tables.trades]\npath = "log.jsonl"\ncolumns.realized_pnl = "proft"')
    assert any("proft" in notice for notice in space.report().notices)


@pytest.mark.parametrize(
    "content", ["id,Gain $,Gain %\nt1,5,1\n", '{"id": "t1", "Gain $": 5, "Gain %": 1}\n']
)
def test_headings_that_differ_only_in_a_sign_are_told_apart(space, content):
    space.write("log.txt", content)
    space.settings('[tables.trades]\npath = "log.txt"\ncolumns.realized_pnl = "gain $"')
    assert (trades(space), space.problems()) == ([("t1", None, 5)], [])


def test_a_file_elsewhere_is_watched_whatever_its_ending(space):
    path = space.write("../books/log.dat", THEIRS)
    space.settings('[tables.trades]\npath = "../books/log.dat"')
    paths, changed = space.workspace().table_paths(space.report().settings), threading.Event()
    watcher = Watcher(lambda: paths, changed.set)
    watcher.start()
    try:
        eventually(changed.is_set)  # its first look
        changed.clear()
        path.write_text(THEIRS + "t2,9,BBB,1\n")
        eventually(changed.is_set)
    finally:
        watcher.stop()
