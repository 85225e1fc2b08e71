"""The keys that log, close, link, edit and remove a trade, from its rec or in the journal."""

from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from fenris.ui.keys import bindings
from fenris.ui.selection import ItemScreen

if TYPE_CHECKING:
    from fenris.trades.screens.dialogs import TradeDialogs


class TradeKeys(ItemScreen):
    """They work on any rec, though only a rec about trading names them in the footer."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("log_trade", "close_trade", "link_trade")

    @property
    def trade_dialogs(self) -> "TradeDialogs":
        from fenris.trades.screens.dialogs import TradeDialogs

        return TradeDialogs(self)

    async def action_log_trade(self) -> None:
        if rec := self.trade_dialogs.traded_rec():
            await self.trade_dialogs.log_trade(rec)

    async def action_close_trade(self) -> None:
        await self.trade_dialogs.close_trade()

    async def action_link_trade(self) -> None:
        await self.trade_dialogs.link_trade()
