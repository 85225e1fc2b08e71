"""The key that copies a path or a command."""

from typing import ClassVar

from textual.binding import BindingType

from fenris.ui.document import Span, Tone, line
from fenris.ui.keys import bindings
from fenris.ui.screens.prompts import MOST_CHOICES, ChoicePrompt
from fenris.ui.selection import ITEM_ACTIONS, TRADE_ACTIONS, ItemScreen


class ItemKeys(ItemScreen):
    """A screen with every key that acts on an item. The subjects handle all but this one."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(*ITEM_ACTIONS, *TRADE_ACTIONS)

    async def action_copy(self) -> None:
        texts = item.copyable(self.report[item.reads]) if (item := self.selected) else ()
        offered = dict(enumerate(texts[:MOST_CHOICES], 1))
        if len(offered) > 1:
            question = [
                line(Span(f"{n} ", Tone.ACCENT), text, hang=2) for n, text in offered.items()
            ]
            prompt = ChoicePrompt(
                "Copy which?", question, offered, lambda n: self._copy(offered[n])
            )
            await self.app.push_screen(prompt)
        elif offered:
            self._copy(offered[1])
        else:
            self.runner.toast("there is no path or command to copy here", severity="warning")

    def _copy(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.runner.toast(text, "Sent to the terminal's clipboard")
