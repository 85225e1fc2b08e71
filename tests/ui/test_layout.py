from hypothesis import given
from hypothesis import strategies as st

from fenris.ui.document import Grid, joined, line
from fenris.ui.layout import length, plain, rows

TEXT = st.text("ab 漢·", max_size=60)


def laid_out(block, width):
    return [plain(row).rstrip() for row in rows([block], width)]


def test_a_dotted_list_wraps_between_its_parts():
    assert laid_out(line(*joined(["one two", "three four", "five"])), 17) == [
        "one two",
        "three four · five",
    ]


def test_a_cropped_line_keeps_its_right_side():
    assert laid_out(line("a rather long title", right=["16d"], crop=True), 16) == [
        "a rather lo… 16d"
    ]


def test_a_grid_that_is_too_wide_keeps_every_figure():
    grid = Grid(("signal", "trades", "hit rate"), [("momentum", "14", "36%")])
    assert laid_out(grid, 40) == ["signal    trades  hit rate", "momentum      14       36%"]
    assert laid_out(grid, 22) == ["momentum · trades 14", "  hit rate 36%"]


@given(TEXT, TEXT, st.integers(8, 40), st.booleans())
def test_no_row_is_wider_than_its_room_and_wrapping_loses_no_letter(left, right, width, crop):
    found = list(rows([line(left, right=[right], hang=2, crop=crop)], width))
    assert all(length(row) <= width for row in found)
    assert crop or "".join(map(plain, found)).replace(" ", "") == (left + right).replace(" ", "")
