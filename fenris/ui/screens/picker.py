"""A prompt that picks one of many lines, which typing narrows down."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from fenris.ui.document import Line, Span, Tone, line, muted
from fenris.ui.screens.prompts import OrderedInput, Prompt
from fenris.ui.widgets.text import Lines

ROWS = 8


class Picker(Prompt):
    """A prompt that picks one of many lines, which typing narrows down."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", priority=True),
        Binding("down,tab", "move(1)", priority=True),
        Binding("up,shift+tab", "move(-1)", priority=True),
    ]

    def __init__(
        self,
        about: str,
        options: Sequence[tuple[Line, Any]],
        answer: Callable[[Any], Awaitable[None]],
    ) -> None:
        super().__init__(about)
        self._options = self._matches = options
        self._answer = answer
        self._typed, self._at = "", 0
        self._field = OrderedInput(placeholder="type to search", compact=True)
        self._field.cursor_blink = False
        self._rows = Lines(self._lines())

    def compose(self) -> ComposeResult:
        with self.frame("↑ ↓ move · enter picks · esc cancels"):
            yield from (self._rows, self._field)

    def on_mount(self) -> None:
        self.set_focus(self._field)

    def on_input_changed(self) -> None:
        self.action_move(0)

    def action_move(self, step: int) -> None:
        """Move the cursor, after catching up with any typing whose message is still queued."""
        if self._typed != self._field.value:
            self._typed, self._at = self._field.value, 0
            self._matches = [each for each in self._options if _has_all(each[0], self._typed)]
        self._at = max(0, min(len(self._matches) - 1, self._at + step))
        self._rows.show(self._lines())

    async def action_pick(self) -> None:
        self.action_move(0)
        if self._matches:
            self.dismiss()
            await self._answer(self._matches[self._at][1])

    def _lines(self) -> list[Line]:
        first = max(0, self._at - ROWS + 1)
        lines = []
        for at, (row, _) in enumerate(self._matches[first : first + ROWS], first):
            cursor = Span("▸ " if at == self._at else "  ", Tone.ACCENT)
            lines.append(row._replace(left=(cursor, *row.left)))
        if more := len(self._matches) - first - len(lines):
            lines.append(line(muted(f"  and {more:,} more")))
        return lines or [line(muted("  nothing has these words"))]


def _has_all(row: Line, typed: str) -> bool:
    text = " ".join(span.text for span in (*row.left, *row.right)).casefold()
    return all(word in text for word in typed.casefold().split())
