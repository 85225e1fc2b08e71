"""These tests import generated exports that split or close earlier trades."""

from datetime import UTC, datetime

import pytest

HEADER = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount"
BUY = "02/02/2026,Buy,CHIP,,10,$100.00,,-$1000.00"


@pytest.fixture(autouse=True)
def bought(space):
    space.now = datetime(2027, 1, 2, tzinfo=UTC)
    imported(space, BUY)


def imported(space, *rows):
    path = space.write("in/export.csv", "\n".join([HEADER, *reversed(rows), ""]))
    return " ".join(space.run("trade", "import", path).stdout.split())


def sale(qty, price, fees=0):
    return f"09/15/2026,Sell,CHIP,,{qty},{price},{fees},{qty * price - fees}"


def split(qty, price=""):
    return f"06/08/2026,Stock Split,CHIP,,{qty},{price},,"


def pnls(space):
    return sorted(t["pnl"] for t in space.json("trade", "list") if t["pnl"] is not None)


def edit(space, *flags):
    space.run("trade", "edit", space.json("trade", "list")[0]["id"], *flags)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([split(60, 27), sale(40, 30)], []),
        ([split(60), sale(40, 30)], []),
        ([split(60)], []),
        ([split(20, 52), sale(20, 55)], []),
        ([split(20, 35), sale(40, 35)], []),
        ([split(60, 15), sale(35, 20)], [200]),
        ([split(30, 27), sale(20, 60)], [700]),
        ([split(30, 90), sale(40, 90)], [2600]),
    ],
)
def test_a_split_carries_the_cost_only_if_the_export_bears_out_its_ratio(space, rows, expected):
    said = " ".join(imported(space, row) for row in rows)
    assert pnls(space) == expected
    assert expected or "ratio the export does not bear out" in imported(space, *rows), said


@pytest.mark.parametrize(
    ("flags", "rows", "expected"),
    [
        (["--fees", 7], [sale(10, 110)], [93]),
        (["--fees", 7], [sale(10, 110, fees=1)], [92]),
        (["--fees", 10], [sale(4, 110), sale(6, 120)], [36, 114]),
        (["--entry", 96], [sale(10, 110)], [140]),
        (["--entry", 96, "--fees", 7], [split(30, 27), sale(40, 30)], [233]),
    ],
)
def test_a_later_import_keeps_an_edit(space, flags, rows, expected):
    edit(space, *flags)
    for row in [*rows, BUY, *rows]:
        assert "overwritten" not in imported(space, row)
    assert pnls(space) == expected


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--qty", 12, "--fees", 7], "had quantity 12, fees 7"),
        (["--exit", 105], "had exit price 105"),
    ],
)
def test_an_edit_that_cannot_be_kept_is_named(space, flags, named):
    edit(space, *flags)
    assert named in imported(space, sale(10, 110))
    assert pnls(space) == [100]
