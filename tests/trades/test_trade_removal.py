import pytest

from fenris.core.problems import FenrisError
from fenris.trades.editing import remove_trade
from fenris.trades.section import TradesSection


def remove(space, id_, report=None):
    report = report or space.report()
    trade = next(each for each in report[TradesSection].all if each.id == id_)
    return remove_trade(space.workspace(), report[TradesSection], trade)


def use(space, database):
    space.settings(f'[tables.trades]\ndatabase = "file:{space.write("url", database.url)}"\n')


@pytest.mark.parametrize(
    ("name", "above", "row", "below"),
    [
        ("trades.csv", "id;ticker;note\r\n", 'first;A;"why;\r\nand how"\r\n', "second;B;\r\n"),
        ("trades.csv", "id,ticker,note\nsecond,B,\n", "first,A,why\n", ""),
        ("trades.jsonl", "", '{"id": "first", "note": "why"}\n', '{"id": "second"}\n'),
    ],
)
def test_only_the_row_leaves_the_file_and_it_is_printed(space, name, above, row, below):
    path = space.root / name
    path.write_bytes((above + row + below).encode())
    remove(space, "first").undo()
    assert path.read_bytes().decode() == above + row + below
    assert space.run("trade", "remove", "fi").stdout.endswith(row.replace("\r", ""))
    assert path.read_bytes().decode() == above + below


def test_an_unclear_id_or_a_row_that_has_changed_removes_nothing(space):
    path = space.write("trades.csv", "id,ticker\nt1,A\nt2,B\n")
    assert "fits 2 trades" in space.refused("trade", "remove", "t")
    seen = space.report()
    path.write_text("id,ticker\nt1,C\nt2,B\n")
    with pytest.raises(FenrisError, match="has just changed"):
        remove(space, "t1", seen)
    assert path.read_text() == "id,ticker\nt1,C\nt2,B\n"


def test_a_tables_row_comes_back_whole(space, database):
    is_sqlite = database.url.startswith("sqlite")
    id_ = "INTEGER PRIMARY KEY" if is_sqlite else "int GENERATED ALWAYS AS IDENTITY"
    database.sql(
        f"CREATE TABLE trades (id {id_}, ticker text, qty float, tags jsonb, raw bytea,"
        " \"my: note\" text DEFAULT 'none', twice float GENERATED ALWAYS AS (qty * 2) STORED)"
    )
    database.sql(
        'INSERT INTO trades (ticker, qty, tags, raw, "my: note")'
        " VALUES ('A', 0.1, '{\"a\": [1]}', 'xy', NULL), ('B', 2, 'null', NULL, 'mine')"
    )
    use(space, database)
    before = database.sql("SELECT * FROM trades ORDER BY id")
    saved = remove(space, "1")
    assert database.sql("SELECT * FROM trades") == before[1:]
    saved.undo()
    assert database.sql("SELECT * FROM trades ORDER BY id") == before
    with pytest.raises(FenrisError, match="another trade has the id 1"):
        saved.undo()
    assert "mine" in space.run("trade", "remove", "2").stdout


def test_a_trade_that_other_rows_refer_to_stays(space, database):
    database.sql("CREATE TABLE trades (id text PRIMARY KEY, ticker text)")
    database.sql("CREATE TABLE notes (trade text REFERENCES trades (id) ON DELETE CASCADE)")
    database.sql("INSERT INTO trades VALUES ('t1', 'A'), ('t2', 'B')")
    database.sql("INSERT INTO notes VALUES ('t1')")
    use(space, database)
    assert "rows of notes refer to trade t1" in space.refused("trade", "remove", "t1")
    space.run("trade", "remove", "t2")
    assert database.sql("SELECT id FROM trades") == [("t1",)]
