import pytest

PRICED = "id,related_rec_id,side,qty,entry_price,exit_price,fees,realized_pnl,currency\n"
UUID = "3f2a9c1e-0b7d-4c55-9e21-5a6b7c8d9e0f"


def journal(space, *rows):
    space.decided("a")
    lines = (f"t{number},home0,{row}\n" for number, row in enumerate(rows))
    space.write("trades.csv", PRICED + "".join(lines))


def stated(space, *rows):
    lines = (f"t{number},{row}\n" for number, row in enumerate(rows))
    space.write("trades.csv", "id,related_rec_id,realized_pnl\n" + "".join(lines))


def results(space):
    return {trade["id"]: trade["pnl"] for trade in space.json("trade", "list")}


@pytest.mark.parametrize("fees", ["5", "-5", "(5.00)", "-$ 5.00", "–5"])
def test_fees_are_a_cost_whatever_their_sign(space, fees):
    journal(
        space, f"buy,10,100,110,{fees},,", f"buy,10,100,,{fees},,", f"buy,10,100,110,{fees},95,"
    )
    space.run("trade", "close", "t1", "--exit", "110")
    space.run("trade", "edit", "t2", "--exit", "120")
    opening = ("--side", "buy", "--qty", "10", "--entry", "100")
    space.run("trade", "add", "X", "--id", "new", *opening, "--exit", "110", f"--fees={fees}")
    assert results(space) == {"t0": 95, "t1": 95, "t2": 195, "new": 95}


def test_a_rebate_that_the_pnl_shows_survives_an_edit(space):
    journal(space, "buy,10,100,110,-5,105,")
    space.run("trade", "edit", "t0", "--exit", "120")
    space.run("trade", "edit", "t0", "--qty", "20")
    assert results(space) == {"t0": 405}


def test_an_imported_rebate_stays_one_when_its_trade_is_closed_by_hand(space):
    export = space.write(
        "flex.csv",
        "CurrencyPrimary,AssetClass,Symbol,DateTime,Quantity,TradePrice,IBCommission,Buy/Sell\n"
        "USD,STK,ACME,2020-03-04 10:00:00,10,100,0.5,BUY\n",
    )
    space.run("trade", "import", export)
    [id_] = results(space)
    space.run("trade", "close", id_, "--exit", "110")
    assert results(space) == {id_: 100.5}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",,,,,12%,", "is a percentage"),
        ("buy,10%,100,110,,,", "is a percentage"),
        ("buy,10,100,110,0.1%,,", "is a percentage"),
        ("buy,10,$100,$110,€5,,", "in $ and in EUR"),
        (",,,,,€5,USD", "in USD and in EUR"),
        ("buy,10,$100,$ -,,,", "if the trade is open"),
    ],
)
def test_a_doubtful_amount_is_a_problem_on_its_line(space, row, cause):
    journal(space, row, "buy,10,$100,$110,$ -,,")
    [(_, line, message)] = space.problems()
    assert line == 2
    assert cause in message
    assert space.door()["value"] == 100


def test_currencies_beside_the_amounts_are_never_added(space):
    space.decided("a")
    stated(space, "home0,€100", "home0,50")
    assert space.door()["value"] == 150
    stated(space, "home0,€100", "home0,5 EUR", "home0,$7", "home0,30 kr")
    space.run("trade", "edit", "t0", "--pnl", "200")
    space.run("trade", "edit", "t3", "--pnl", "40")
    space.run("trade", "add", "X", "--rec", "home0", "--pnl", "R$ 9")
    assert space.door()["values"] == {"EUR": 205, "$": 7, "KR": 40, "BRL": 9}
    assert "in EUR and in GBP" in space.refused("trade", "edit", "t1", "--pnl", "£3")


def test_outcomes_in_two_currencies_are_never_added(space):
    space.decided("a", outcome_value="€100")
    space.decided("a", outcome_value="900 RUB")
    assert space.door()["values"] == {"EUR": 100, "RUB": 900}
    for command in ("status", "analyze"):
        assert "+100 EUR and +900 RUB" in space.run(command).stdout
    assert "without GBP" in space.refused("rec", "outcome", "home0", "--value", "£3")


@pytest.mark.parametrize(
    "name", ["R1", "Home/R1", "buy-acme", "buy-acme.md", "[[buy-acme]]", "7", UUID[:8]]
)
def test_a_rec_is_found_by_any_sure_name(space, name):
    space.rec("r1").rename(space.root / "recs/home/buy-acme.md")
    space.rec("007")
    space.rec(UUID)
    stated(space, f"{name},-100")
    assert (space.door()["value"], space.problems()) == (-100, [])
    space.run("trade", "edit", "t0", "--pnl", "5")
    assert space.door()["value"] == 5


def test_a_trade_of_no_sure_rec_is_named(space):
    space.rec("r12")
    space.rec("ab")
    space.rec("Ab", "work")
    stated(space, "r1,-100", "AB,5")
    gone, either = (message for _, _, message in space.problems())
    assert 'trade t0: related_rec_id "r1" is no rec\'s id' in gone
    assert "fits home/ab and work/Ab" in either
    assert space.door()["value"] is None
