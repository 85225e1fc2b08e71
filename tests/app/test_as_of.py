"""Under --now, what is dated later has not happened, and is never overwritten."""

import pytest

from fenris.trades.rules.trade import Trade, trades_as_of
from fenris.value.section import ValueSection
from tests.support import NOW, ago, tree


def waiting(space):
    return {rec.id: rec for rec in space.report()[ValueSection].door("home").waiting}


def test_a_rec_from_later_is_left_out(space):
    space.rec("then", created_at=NOW)
    space.rec("later", created_at=ago(seconds=-1))
    space.write("recs/home/undated.md", "---\nstatus: open\n---\n")
    assert waiting(space).keys() == {"then", "undated"}


def test_a_later_decision_has_not_been_made(space):
    space.decided("aaaaa", created_at=ago(9), acted_at=ago(-1), outcome_value=5)
    door = space.report()[ValueSection].door("home")
    assert (len(door.waiting), door.rate.dispositioned, door.value) == (5, 0, None)
    space.now = ago(-1)
    door = space.report()[ValueSection].door("home")
    assert (len(door.waiting), door.rate.dispositioned, door.total_value) == (0, 5, 25)


def test_a_later_snooze_has_not_begun(space):
    space.rec("r", created_at=ago(9))
    space.run("rec", "snooze", "r", "--days", 3)
    assert not waiting(space)
    space.now = ago(2)
    assert waiting(space)["r"].state.snooze_count == 0


@pytest.mark.parametrize(
    "command",
    ["dismiss r", "snooze r --days 1", "undo", "undo r", "dismiss --door home --older-than 1"],
)
def test_a_later_decision_is_never_overwritten(space, command):
    space.rec("r", created_at=ago(9))
    space.run("rec", "act", "r", "--fit", 4)
    before, space.now = tree(space.root / "recs"), ago(2)
    assert "decided later than --now" in space.refused("rec", *command.split())
    space.run("sync")
    assert tree(space.root / "recs") == before


def test_a_later_recs_id_is_still_taken(space):
    path = space.rec("2026-06-15-walk", created_at=ago(-1))
    path.rename(path.with_name("renamed.md"))
    space.run("rec", "new", "home", "Walk")
    assert waiting(space).keys() == {"2026-06-15-walk-2"}


def test_later_trades_are_left_out_and_those_closed_later_are_open():
    trades = [
        Trade("undated", pnl=1),
        Trade("closed", pnl=2, entry_at=ago(2), exit_at=NOW),
        Trade("open", pnl=3, entry_at=ago(2), exit_at=ago(-1)),
        Trade("later", pnl=4, entry_at=ago(-1), exit_at=ago(-2)),
    ]
    found = {trade.id: trade.pnl for trade in trades_as_of(trades, NOW)}
    assert found == {"undated": 1, "closed": 2, "open": None}


def test_a_later_close_is_never_overwritten_and_a_later_id_is_taken(space):
    header = "id,ticker,side,qty,entry_price,entry_at,exit_price,exit_at\n"
    rows = "t1,A,buy,1,10,2026-06-01,12,2026-06-20\nt2,B,buy,1,10,2026-06-20,,\n"
    path = space.write("trades.csv", header + rows)
    assert [(t["id"], t["pnl"]) for t in space.json("trade", "list")] == [("t1", None)]
    assert "closed later than --now" in space.refused("trade", "close", "t1", "--exit", 5)
    assert "t2 already" in space.refused("trade", "add", "C", "--id", "t2")
    space.run("trade", "add", "C")
    assert path.read_text().startswith(header + rows)
