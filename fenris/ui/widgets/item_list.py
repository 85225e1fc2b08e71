"""A list whose selection follows the item, not the row, and that repaints only rows that changed.

Textual's OptionList measures every option again on any change, which with 10,000 recs takes many
times the budget of a key.
"""

import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import ClassVar, NamedTuple

from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from fenris.ui.document import Span, Spans, Tone, muted
from fenris.ui.layout import rows
from fenris.ui.panel import Item
from fenris.ui.widgets.text import FromWidget, Toned

MARGINS = 2  # the marker's cell, and one on the right
FEWEST_ROWS_WHEN_CUT = 3
ALL_THE_WAY = sys.maxsize


class _Drawn(NamedTuple):
    item: Item
    width: int
    lines: list[list[Spans]]  # each line's rows


class _PaintedRow(NamedTuple):
    spans: Spans
    is_lit: bool = False


class ItemList(Toned, ScrollView, can_focus=True):
    DEFAULT_CSS = "ItemList { overflow-x: hidden; scrollbar-size-vertical: 0; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
    ]

    class Selected(FromWidget):
        """The message that another item is selected, or that the selected item has changed."""

    class Opened(Message):
        """The message that the selected item was double-clicked."""

    def __init__(
        self, id: str, *, one_line: bool = False, spaced: bool = False, stays_at_top: bool = False
    ) -> None:
        """`one_line` items never expand, so they need not be drawn to be counted. With
        `stays_at_top`, whichever item is first is selected until the user moves."""
        super().__init__(id=id)
        self.items: Sequence[Item] = ()
        self._one_line = one_line
        self._spaced = spaced
        self._stays_at_top = stays_at_top
        self._index = 0
        self._awaited: str | None = None  # the key of an item that went while it was selected
        self._drawn: dict[tuple[str, bool], _Drawn] = {}  # by key, and whether expanded
        self._expanded: set[int] = set()
        self._tops: Sequence[int] = [0]  # each item's first row, and then the end
        self._painted: list[_PaintedRow] = []
        self._wanted_height = 0
        self._is_cut = False
        self._fitted_to = Size()

    @property
    def selected(self) -> Item | None:
        return self.items[self._index] if self.items else None

    @property
    def frame(self) -> Widget:
        """The panel that this list is, or is in."""
        return self if self.has_class("panel") else self.query_ancestor(".panel", Widget)

    def show(self, items: Sequence[Item]) -> None:
        if items == self.items:
            return
        before, places = self.selected, {item.key: at for at, item in enumerate(items)}
        was_in_sight = self._is_selection_in_sight()
        # If the selected item has gone, the next one that is left stands in until it is back.
        later = (places[item.key] for item in self.items[self._index :] if item.key in places)
        self._index = next(later, max(0, len(items) - 1) if self._index else 0)
        if self._awaited in places:
            self._index, self._awaited = places[self._awaited], None
        elif before and before.key not in places:
            self._awaited = self._awaited or before.key
        if self._stays_at_top:
            self._index = 0
        self._drawn = {at: drawn for at, drawn in self._drawn.items() if drawn.item.key in places}
        self.items = items
        width, follows_items = self.size.width, self.styles.is_auto_height
        if not width or (follows_items and self._full_height(width) != self._wanted_height):
            self.refresh(layout=True)
        is_another = not (before and self.selected and before.key == self.selected.key)
        self._arrange(reveal=was_in_sight or is_another)
        if self.selected != before:
            self.post_message(self.Selected(self))

    def stay(self) -> None:
        """Stop waiting for an item that went while it was selected."""
        self._awaited = None

    def select(self, key: str) -> None:
        self._go(next((at for at, item in enumerate(self.items) if item.key == key), self._index))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wanted_height = self._full_height(width)
        return self._wanted_height

    def action_move(self, step: int) -> None:
        self._go(self._index + step)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(1, self.size.height - 1))

    def on_resize(self) -> None:
        self._arrange(reveal=True)

    def on_focus(self) -> None:
        self._arrange(reveal=True)

    def on_blur(self) -> None:
        self._arrange(reveal=False)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            at = bisect_right(self._tops, offset.y + self.scroll_offset.y) - 1
            if event.chain > 1:
                self.post_message(self.Opened())
            elif at < len(self.items):
                self._go(at)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._repaint()

    def render_line(self, y: int) -> Strip:
        if self._fitted_to != self.size:  # a new size is painted before it is announced
            self._fit()
        row = self._row_at(y)
        lit = Style(bgcolor=self.tone("selected").bgcolor) if row.is_lit else None
        blank = self.tone(Tone.PLAIN) + lit
        return self.strip(row.spans, lit).adjust_cell_length(self.size.width, blank)

    def _is_selection_in_sight(self) -> bool:
        """Return whether the selection is visible, which it is unless the mouse has scrolled
        away."""
        if self._index + 1 >= len(self._tops):
            return True
        top, bottom = self._tops[self._index], self._tops[self._index + 1]
        return bottom > self.scroll_offset.y and top <= self.scroll_offset.y + self.size.height

    def _row_at(self, y: int) -> _PaintedRow:
        y += self.scroll_offset.y
        at = bisect_right(self._tops, y) - 1
        if at >= len(self.items):
            return _PaintedRow(())
        top, bottom = self._tops[at], self._tops[at + 1]
        drawn = self._rows(self.items[at], self.size.width, at in self._expanded, bottom - top)
        depth = y - top
        spans = drawn[depth] if depth < len(drawn) else ()
        is_cursor = at == self._index and depth == 0
        if is_cursor and self.has_focus:
            return _PaintedRow((Span("▸", Tone.ACCENT), *spans), is_lit=True)
        return _PaintedRow((muted("▹" if is_cursor and self._one_line else " "), *spans))

    def _go(self, index: int) -> None:
        index = max(0, min(len(self.items) - 1, index))
        self._stays_at_top = False
        self.stay()
        if index != self._index:
            self._index = index
            self._arrange(reveal=True)
            self.post_message(self.Selected(self))

    def _rows(self, item: Item, width: int, expanded: bool, most: int | None = None) -> list[Spans]:
        """Return an item's rows. With `most`, return only the whole lines that fit in so many."""
        drawn = self._drawn.get((item.key, expanded))
        if drawn is None or drawn.width != width or drawn.item != item:
            room = max(1, width - MARGINS)
            lines = [list(rows([each], room)) for each in item.lines(room, expanded)]
            drawn = self._drawn[item.key, expanded] = _Drawn(item, width, lines)
        kept: list[Spans] = []
        for wrapped in drawn.lines:
            if kept and most is not None and len(kept) + len(wrapped) > most:
                break
            kept += wrapped
        return kept

    def _full_height(self, width: int) -> int:
        """Return the rows that would show everything, counted no further than the screen's
        height."""
        if self._one_line:
            return min(len(self.items), self.app.size.height)
        height = 0
        for at, item in enumerate(self.items):
            gap = 1 if self._spaced and at else 0
            height += gap + len(self._rows(item, width, expanded=True))
            if height >= self.app.size.height:
                break
        return max(1, height)

    def _arrange(self, *, reveal: bool) -> None:
        width, height = self.size
        self._fit()
        if not width:
            return
        self.virtual_size = Size(width, self._tops[-1])
        if reveal and self.items:
            top, bottom = self._tops[self._index], self._tops[self._index + 1]
            place = Region(0, top, 1, min(height, bottom - top))
            self.scroll_to_region(place, animate=False, force=True, immediate=True)
        self._repaint()

    def _fit(self) -> None:
        """Expand all items if they fit. Otherwise expand the selected one, and as many from the top
        as fit."""
        width, height = self._fitted_to = self.size
        if self._one_line or not width:
            self._tops = range(len(self.items) + 1)
            return
        heights = [len(self._rows(item, width, expanded=False)) for item in self.items]
        leads = [self._index] if self.items and (self._spaced or self.has_focus) else []
        self._expanded = set()
        self._is_cut = False
        for at in dict.fromkeys((*leads, *range(len(self.items)))):
            room = height - sum(heights) + heights[at]
            full = len(self._rows(self.items[at], width, expanded=True))
            if full > room and at not in leads:
                break
            # The selected item gives up its last lines before the others go out of sight.
            self._is_cut |= FEWEST_ROWS_WHEN_CUT <= room < full
            heights[at] = room if FEWEST_ROWS_WHEN_CUT <= room < full else full
            self._expanded.add(at)
        gaps = len(heights) - 1
        if self._spaced and len(self._expanded) > gaps and sum(heights) + gaps <= height:
            heights[:-1] = [each + 1 for each in heights[:-1]]
        self._tops = [0, *accumulate(heights)]

    def _repaint(self) -> None:
        """Repaint only the rows that read differently, so that an unchanged list sends nothing to
        the terminal."""
        width, height = self.size
        before, self._painted = self._painted, [self._row_at(y) for y in range(height)]
        for y, row in enumerate(self._painted):
            if y >= len(before) or row != before[y]:
                self.refresh(Region(0, y, width, 1))
        arrows = "↑" if self.scroll_offset.y > 0 else ""
        arrows += "↓" if self._tops[-1] > self.scroll_offset.y + height else ""
        place = f"{self._index + 1} of {len(self.items):,} {arrows}" if arrows else None
        place = place or ("more in its detail" if self._is_cut else None)
        if self.frame.border_subtitle != place:
            self.frame.border_subtitle = place
