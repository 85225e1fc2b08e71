from datetime import timedelta

import pytest

from fenris.core.figures import TB
from fenris.drives.field import endurance
from tests.support import NOW

MODEL = "Samsung SSD 860 EVO 500GB"
ONE_POINT = endurance.endurance(MODEL, None).median // 100


def signals_at(space, used, total=2 * ONE_POINT):
    space.days([5] * 20, total=total, model=MODEL, percent_used=used)
    space.run("sync")
    return [rec["signals_fired"] for rec in space.json("rec", "list", "--all")]


def test_a_rated_drive_that_wears_fast_gets_one_rec_with_the_evidence(space):
    assert signals_at(space, 12) == signals_at(space, 13) == [["fast_wear"]]
    assert space.json("rec", "list")[0]["title"].startswith(f"{MODEL} wears 6")
    peers = space.drive()["peers"]
    assert set(peers) == {"kind", "drives", "writes_rank", "wear_rank", "wear_ratio"}
    assert (peers["kind"], peers["wear_ratio"]) == ("consumer SATA SSDs", pytest.approx(6.5))


def test_a_drive_that_wears_like_its_model_gets_none(space):
    assert signals_at(space, 12, total=12 * ONE_POINT) == []


def test_it_comes_back_only_after_twenty_more_points(space):
    signals_at(space, 12)
    space.run("rec", "dismiss", space.json("rec", "list")[0]["id"])
    space.now = NOW + timedelta(days=40)
    assert [len(signals_at(space, used)) for used in (31, 32)] == [1, 2]


def test_a_heavy_writer_ranks_high_among_its_kind(space):
    space.days([400] * 20, total=50 * TB, model=MODEL)
    assert space.drive()["peers"]["writes_rank"] > 0.9
