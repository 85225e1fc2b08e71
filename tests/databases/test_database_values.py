"""Values that are too much for a column of another app's table."""

import pytest

from tests.app_tables import APP_TRADES
from tests.support import NO_SAMPLING

TITLE = "Trim the chip position to a fifth of the portfolio before the quarter ends"


def door_with(space, database, columns):
    space.settings(f'{NO_SAMPLING}[doors.home]\ndatabase = "{database.url}"\n')
    database.sql(f"CREATE TABLE recommendations (status text, acted_disposition text, {columns})")


@pytest.mark.parametrize(("kind", "limit"), [("varchar", 36), ("char", 36), ("varchar", 6)])
def test_long_titles_get_ids_that_fit_and_pair_with_their_rows(space, database, kind, limit):
    door_with(space, database, f"id {kind}({limit}) PRIMARY KEY, tldr text")
    titles = TITLE, TITLE, f"{TITLE}, again", "Walk"
    ids = [space.run("rec", "new", "home", title).stdout.strip() for title in titles]
    assert len(set(ids)) == len(space.json("rec", "list")) == 4
    assert max(map(len, ids)) <= limit
    for id_ in ids:
        space.run("rec", "skip", id_)
    assert database.sql("SELECT acted_disposition FROM recommendations") == [("skipped",)] * 4


@pytest.mark.parametrize(
    ("column", "kind", "value"),
    [
        ("tldr", "varchar(20)", None),
        ("rx_md_path", "varchar(20)", None),
        ("channel", "varchar(3)", "email"),
        ("urgency", "smallint", "70000"),
        ("urgency", "integer", "high"),
        ("due", "date", "soon"),
        ("details", "jsonb", "{broken"),
    ],
)
def test_a_new_recs_value_that_does_not_fit_names_its_column(space, postgres, column, kind, value):
    door_with(space, postgres, f"id text, body_md text, {column} {kind}")
    pair = ("--set", f"{column}={value}") if value else ()
    assert f"the column {column} can't hold" in space.refused("rec", "new", "home", TITLE, *pair)
    assert (space.json("rec", "list"), postgres.sql("SELECT id FROM recommendations")) == ([], [])


def test_a_note_that_does_not_fit_names_its_column(space, postgres):
    door_with(space, postgres, "id text, outcome_note varchar(5)")
    postgres.sql("INSERT INTO recommendations (id, status) VALUES ('a', 'open')")
    assert "the column outcome_note" in space.refused("rec", "skip", "a", "--note", "Not this year")
    assert postgres.sql("SELECT status FROM recommendations") == [("open",)]


def test_a_trades_value_that_does_not_fit_names_its_column(space, postgres):
    columns = APP_TRADES.replace("ticker text", "ticker varchar(4)")
    postgres.sql(
        f"CREATE TABLE trades ({columns.replace('exit_price float', 'exit_price dec(3)')})"
    )
    space.settings(f'{NO_SAMPLING}[tables.trades]\ndatabase = "{postgres.url}"\n')
    order = "--id", "t1", "--side", "buy", "--qty", 1, "--entry", 5
    assert "the column ticker" in space.refused("trade", "add", "ACMECORP", *order)
    space.run("trade", "add", "ACME", *order)
    assert "the column exit_price" in space.refused("trade", "close", "t1", "--exit", 5000)
