import pytest

from fenris.core import figures
from fenris.core.figures import wilson
from fenris.core.text import one_line, printable, slug


@pytest.mark.parametrize(
    ("count", "text"),
    [(0, "0 B"), (999, "999 B"), (999_600, "1 MB"), (12_500_000_000, "12.5 GB"), (-45e9, "-45 GB")],
)
def test_sizes_are_decimal_with_three_figures(count, text):
    assert figures.size(count) == text


@pytest.mark.parametrize(
    ("days", "text"),
    [
        (0, "past its endurance"),
        (0.4, "under a day"),
        (1, "about 1 day"),
        (234, "about 230 days"),
        (2264, "about 6.2 years"),
        (10_000, "about 27 years"),
        (36_525, "about 100 years"),
        (36_526, "over 100 years"),
    ],
)
def test_a_lifespan_has_two_significant_figures(days, text):
    assert figures.lifespan(days) == text


def test_the_wilson_interval_matches_scipys():
    stats = pytest.importorskip("scipy.stats")
    for successes, trials in ((0, 5), (11, 19), (5, 5), (300, 1000)):
        expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
        assert wilson(successes, trials) == pytest.approx(tuple(expected))


def test_nothing_that_a_terminal_obeys_is_printable():
    assert printable("a\x1b[2J\x07\x9b\u202e\udcffb\n") == "a[2Jb\n"
    assert one_line("a\r\n\tb") == "a b"


def test_a_slug_cannot_leave_its_folder():
    assert slug("../../Étc/pass wd\0") == "etc-pass-wd"
