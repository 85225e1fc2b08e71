import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.figures import GB, TB
from fenris.drives.field.shipped import spreads
from fenris.drives.rules.baseline import FieldEndurance, Scope
from fenris.drives.rules.history import History
from fenris.drives.rules.identity import Interface, Kind
from fenris.drives.rules.peers import PeerFigure, Spread, peers, wears_fast

SPREADS = {
    PeerFigure.RATE: Spread(40, [10 * GB, 20 * GB, 30 * GB]),
    PeerFigure.AVERAGE: Spread(50, [100 * GB, 200 * GB, 300 * GB]),
    PeerFigure.WEAR: Spread(60, [0.1, 0.2, 0.3]),
}
MODEL = FieldEndurance(20, 500 * TB, 1000 * TB, 2000 * TB)


def among(history, rate=None, hours=None, field=MODEL):
    return peers(history, rate, hours, Kind(), SPREADS, field)


@given(st.builds(Kind, st.sampled_from(Interface), st.booleans()), st.floats(0), st.floats(0))
def test_every_kind_ranks_more_as_more_and_never_as_none_or_all(kind, one, other):
    low, high = sorted((one, other))
    for figure in PeerFigure:
        spread = spreads(kind)[figure]
        assert 0 < spread.rank(low) <= spread.rank(high) < 1


def test_a_rate_is_set_among_rates_and_a_lifetime_average_among_averages():
    history = History(counter=1500 * GB)
    by_rate, by_average = among(history, rate=150 * GB, hours=240), among(history, hours=240)
    assert (by_rate.drives, by_rate.writes_rank) == (40, 7 / 8)
    assert (by_average.drives, by_average.writes_rank) == (50, 3 / 8)


def test_the_first_week_of_a_drive_is_not_ranked_by_its_average():
    assert among(History(counter=TB), hours=167) is None
    assert among(History(counter=TB), hours=168)


@pytest.mark.parametrize(
    "history",
    [
        History(counter=TB, percent_used=2),
        History(counter=TB, percent_used=255),
        History(counter=0, percent_used=50),
        History(percent_used=50),
        History(counter=TB, percent_used=50, restarted_on=3),
    ],
)
def test_wear_that_cannot_be_set_against_writes_is_unknown(history):
    found = among(history, rate=GB)
    assert (found.wear_rank, found.wear_ratio, wears_fast(history, found)) == (None, None, False)


@pytest.mark.parametrize(
    ("used", "terabytes", "field", "expected"),
    [
        (21, 49, MODEL, True),
        (21, 51, MODEL, False),
        (10, 1, MODEL, True),
        (9, 1, MODEL, False),
        (21, 49, MODEL._replace(low=200 * TB), False),
        (21, 1, MODEL._replace(scope=Scope.FAMILY), False),
        (21, 1, None, False),
    ],
)
def test_fast_wear_is_four_times_its_model_and_beyond_its_spread(used, terabytes, field, expected):
    history = History(counter=terabytes * TB, percent_used=used)
    assert wears_fast(history, among(history, field=field)) is expected
