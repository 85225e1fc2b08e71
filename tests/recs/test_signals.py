"""Only the signals that fired count, from a file and from a row."""

import sqlite3

import pytest

from fenris.recs.section import RecsSection

SHAPES = [
    '{"a": true, "b": false, "c": null, "d": "False", "e": 0}',
    '{"a": {"value": 0}, "b": {"fired": false}, "c": {"triggered": null}, "d": {"value": false}}',
    '[{"name": "a", "fired": true}, {"name": "b", "fired": false}]',
    '[{"a": 0.7}, {"b": false}]',
    '["a", false, null]',
    "{a,NULL}",
]


def signals(space):
    report = space.report()
    assert not report.problems
    return [rec.signals for rec in report[RecsSection].door("home").recs]


@pytest.mark.parametrize("shape", [*SHAPES, "\n  a: yes\n  b: no\n  c:\n  d: off"])
def test_in_a_file(space, shape):
    space.write("recs/home/r.md", f"---\nid: r\nsignals_fired: {shape}\n---\n")
    nested = shape.replace("\n", "\n  ")
    space.write("recs/home/s.md", f"---\nid: s\ntrigger:\n  signals_fired: {nested}\n---\n")
    assert signals(space) == [("a",), ("a",)]


@pytest.mark.parametrize("shape", SHAPES)
def test_in_a_row(space, shape):
    db = sqlite3.connect(space.root / "app.db")
    db.execute("CREATE TABLE recommendations (id, status, acted_disposition, signals_fired)")
    db.execute("INSERT INTO recommendations VALUES ('r', 'open', NULL, ?)", [shape])
    db.commit()
    db.close()
    space.settings('[doors.home]\ndatabase = "sqlite:///app.db"')
    assert signals(space) == [("a",)]


def test_false_is_no_signals_name(space):
    space.rec("r", signals_fired=False, source=False)
    assert signals(space) == [()]
