"""The edges of reviews, groups and the test for chance."""

import pytest

from fenris.drift.rules.lift import (
    Candidate,
    CandidateReason,
    Lift,
    PriceMove,
    Verdict,
    measure_lift,
    review,
)
from fenris.drift.rules.market import Bar, Market, Regime, Unscored

CHANGES = {PriceMove.UP: 0.1, PriceMove.DOWN: -0.1, PriceMove.FLAT: 0}


def reviewed(verdict, move, day=50, hit=None, asset="X", window="7d"):
    hit = move is PriceMove.FLAT if hit is None else hit
    maps = {window: CHANGES[move]}, {window: hit}, {window: move}
    return Verdict(day, asset, verdict, *maps, "uptrend")


def closing(closes):
    return Market([Bar(day, close) for day, close in enumerate(closes)])


@pytest.mark.parametrize(
    ("first", "last", "change"),
    [(90, 117, 1), (89, 107, Unscored.PRICE_GAP), (100, 118, Unscored.PRICE_GAP)],
)
def test_a_close_may_lie_ten_days_from_its_date(first, last, change):
    assert Market([Bar(first, 1), Bar(last, 2)]).return_over(100, 7) == change


def test_a_return_runs_between_the_closes_on_its_two_dates():
    assert closing([1, 2, 3, 4, 5]).return_over(1, 2) == 1


def test_after_fourteen_bars_a_new_range_weighs_a_fourteenth():
    market = closing([93] * 20 + [100])
    assert market.flat_band(20, 1) == 0.005
    assert market.flat_band(-1, 1) == 0.02


@pytest.mark.parametrize(("bars_ago", "regime"), [(30, Regime.CRASH), (31, Regime.DOWNTREND)])
def test_a_crash_lasts_thirty_bars(bars_ago, regime):
    assert closing([100] * 120 + [70] * bars_ago).regime(999) is regime


@pytest.mark.parametrize(("since", "is_recovery"), [(29, True), (30, False)])
def test_a_recovery_rises_from_the_lowest_of_the_last_thirty_bars(since, is_recovery):
    regime = closing([100] * 120 + [80] + [90] * since).regime(999)
    assert (regime is Regime.RECOVERY) is is_recovery


def test_a_rise_back_to_the_median_is_no_longer_a_recovery():
    assert closing([100] * 120 + [80, 100]).regime(999) is Regime.RANGE_BOUND


@pytest.mark.parametrize("lacking", ["returns", "hits", "moves"])
def test_a_supplied_review_that_lacks_a_part_needs_prices(lacking):
    verdict = reviewed("HOLD", PriceMove.UP)._replace(**{lacking: None})
    assert review(verdict, 7, None) is Unscored.NO_PRICES


@pytest.mark.parametrize("lacking", ["returns", "hits"])
def test_a_supplied_review_that_lacks_the_window_is_not_yet_scored(lacking):
    assert (
        review(reviewed("HOLD", PriceMove.UP)._replace(**{lacking: {}}), 7, None)
        is Unscored.NOT_YET
    )


@pytest.mark.parametrize(
    ("limits", "groups"),
    [
        ({"today": 50}, 1),
        ({"today": 49}, 0),
        ({"today": 60, "cutoff": 49}, 1),
        ({"today": 60, "cutoff": 50}, 0),
        ({"today": 60, "lookback_days": 10}, 1),
        ({"today": 60, "lookback_days": 9}, 0),
    ],
)
def test_verdicts_count_from_after_the_cutoff_and_the_look_back_until_today(limits, groups):
    assert (
        len(measure_lift([reviewed("HOLD", PriceMove.UP)] * 3, {}, **limits).candidates) == groups
    )


def test_a_miss_with_no_change_is_neither_a_missed_rise_nor_an_avoided_fall():
    holds = [
        reviewed("HOLD", move, hit=False) for move in (PriceMove.UP, PriceMove.DOWN, PriceMove.FLAT)
    ]
    [found] = measure_lift(holds, {}, 50).candidates
    assert (found.hit_rate, found.missed_up_rate, found.avoided_down_rate) == (0, 0.333, 0.333)


def test_chance_is_the_hypergeometric_tail():
    holds = [reviewed("HOLD", PriceMove.UP)] * 3 + [reviewed("HOLD", PriceMove.DOWN)]
    others = [reviewed("BUY", PriceMove.UP)] * 2 + [reviewed("BUY", PriceMove.DOWN)] * 4
    hold, buy = measure_lift(holds + others, {}, 50).candidates
    # Of the 210 ways to draw 4 of 10 dates with 5 rises, 50 hold three rises and 5 hold four.
    assert (hold.chance, buy.chance) == (pytest.approx(55 / 210), None)


@pytest.mark.parametrize(("holds", "others", "ways"), [(3, 2, 10), (3, 0, 1)])
def test_holding_on_every_rise_has_the_chance_of_one_draw(holds, others, ways):
    verdicts = [reviewed("HOLD", PriceMove.UP)] * holds + [reviewed("BUY", PriceMove.DOWN)] * others
    [hold] = measure_lift(verdicts, {}, 50).candidates
    assert hold.chance == pytest.approx(1 / ways)


@pytest.mark.parametrize(("chance", "within_noise"), [(0.01, False), (0.011, True)])
def test_an_accepted_caution_is_within_noise_above_one_percent(chance, within_noise):
    caution = Candidate("X", "HOLD", "uptrend", 7, 10, 0.1, 0.9, 0, 0.5, 0.3, chance)
    rejected = caution._replace(base_down=None)
    assert (caution.within_noise, caution.score) == (within_noise, 1)
    assert (rejected.within_noise, rejected.reason) == (False, CandidateReason.NO_BASE_RATES)
    assert not Lift(10, (rejected,), {}).is_active


def test_cautions_rank_first_then_higher_scores_then_names():
    verdicts = [
        reviewed("BUY", PriceMove.UP, hit=False, asset="A"),
        reviewed("BUY", PriceMove.UP, hit=True, asset="C", window="30d"),
        reviewed("BUY", PriceMove.UP, hit=True, asset="B"),
        reviewed("HOLD", PriceMove.UP, asset="D"),
    ]
    assert [found.asset for found in measure_lift(verdicts * 3, {}, 50).candidates] == list("DBCA")


@pytest.mark.parametrize(("since", "regime"), [(19, Regime.UPTREND), (20, Regime.RANGE_BOUND)])
def test_a_trend_goes_by_the_mean_of_the_last_twenty_bars(since, regime):
    assert closing([100] * 120 + [200] + [100] * since).regime(999) is regime
