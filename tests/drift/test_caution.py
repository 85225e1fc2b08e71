import json

import pytest

from tests.support import NO_SAMPLING


def reviewed(space, **keys):
    """HOLD just before each of ten rises, and BUY before each of ten falls."""
    lines = []
    for day in range(1, 21):
        verdict, change, move = ("HOLD", 0.09, "up") if day <= 10 else ("BUY", -0.09, "down")
        review = {"actual_returns": {"30d": change}, "hits": {"30d": False}}
        review |= {"directions": {"30d": move}, "regime_at_decision": "range_bound"}
        given = {"date": f"2026-03-{day:02}", "asset": "ACME", "verdict": verdict}
        lines.append(json.dumps(given | review | keys) + "\n")
    space.write("verdicts.jsonl", "".join(lines))
    return space.json()["lift"]


@pytest.mark.parametrize("mark", [False, None, "f"])
def test_clean_verdicts_turn_the_caution_active(space, mark):
    assert reviewed(space, contaminated=mark)["state"] == "active"


@pytest.mark.parametrize("mark", [True, "TRUE", "t", 1])
def test_contaminated_verdicts_are_counted_apart(space, mark):
    found = reviewed(space, contaminated=mark)
    assert (found["caution"], found["left_out"]) == ("dormant", {"contaminated": 20})
    assert "20 verdicts: marked contaminated" in space.run("analyze").stdout


@pytest.mark.parametrize("regime", [None, "", "NaN"])
@pytest.mark.parametrize("prices", [None, "2026-06-01,5", "2020-01-01,5"])
def test_a_review_with_no_regime_is_scored_under_an_unknown_one(space, regime, prices):
    if prices:
        space.write("prices/acme.csv", f"date,close\n{prices}\n")
    found = reviewed(space, regime_at_decision=regime)
    assert [(c["regime"], c["count"]) for c in found["candidates"]] == [("unknown", 10)] * 2
    assert "no_prices" not in found["left_out"]


VERDICTS = "date,asset,verdict\n2026-01-05,ACME,HOLD\n"


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"verdicts.csv": "wrong,header\n1,2\n"}, "unreadable"),
        ({"verdicts.csv": VERDICTS, "prices/acme.csv": "wrong,header\n1,2\n"}, "unreadable"),
        ({"fenris.toml": f'{NO_SAMPLING}[tables.verdicts]\npath = "gone.csv"'}, "unreadable"),
        ({"fenris.toml": '[tables.verdicts]\ndatabase = "sqlite:///gone.db"'}, "unreadable"),
        ({"verdicts.csv": VERDICTS}, "no_prices"),
    ],
)
def test_a_caution_that_could_not_be_tested_is_not_called_dormant(space, files, state):
    for name, content in files.items():
        space.write(name, content)
    found = space.json()["lift"]
    assert (found["caution"], found["state"]) == ("dormant", state)
    assert "dormant" not in space.run("status").stdout + space.run("analyze").stdout
