"""The keys that act on one item, whether it is selected in a list or open in its detail."""

from typing import ClassVar

from textual.binding import BindingType

from fenris.drives.keys import DriveKeys
from fenris.recs.keys.authoring import AuthoringKeys
from fenris.recs.keys.deciding import DecidingKeys
from fenris.recs.views.queue import DECIDING
from fenris.review.keys import AdviceKeys
from fenris.review.views.advice import AdviceItem
from fenris.trades.screens.keys import TradeKeys
from fenris.ui.copying import CopyingKeys
from fenris.ui.keys import bindings
from fenris.value.keys import WeightKeys

ITEM_ACTIONS = (
    *DECIDING,
    "note",
    "outcome",
    "edit",
    "baseline",
    "approve",
    "reject",
    "revert",
    "make_rec",
    "copy",
    "read",
)


class ItemKeys(
    DecidingKeys,
    AuthoringKeys,
    DriveKeys,
    WeightKeys,
    TradeKeys,
    AdviceKeys,
    CopyingKeys,
):
    BINDINGS: ClassVar[list[BindingType]] = bindings(*ITEM_ACTIONS)

    async def action_edit(self) -> None:
        from fenris.trades.views.journal import TradeItem

        if isinstance(self.selected, TradeItem):
            await self.trade_dialogs.edit_trade()
        else:
            self.edit_rec()

    def action_make_rec(self) -> None:
        if isinstance(self.selected, AdviceItem):
            self.make_advice_rec()
        else:
            self.make_writer_rec()
