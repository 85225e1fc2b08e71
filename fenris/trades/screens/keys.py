"""The monitor's keys for trades."""

from collections.abc import Callable

from fenris.trades.section import TradesSection
from fenris.trades.views.journal import TradeItem
from fenris.ui.selection import TRADE_ACTIONS, Keys


class TradeKeys(Keys[TradesSection]):
    """Claims the trade keys. It is asked about every key, so it loads the dialogs only for
    those."""

    reads = TradesSection

    def handler_for(self, action: str) -> Callable[[], object] | None:
        edits_a_trade = action == "edit" and isinstance(self.selected, TradeItem)
        if action not in TRADE_ACTIONS and not edits_a_trade:
            return None
        from fenris.trades.screens.dialogs import TradeDialogs

        return TradeDialogs(self.screen).handler_for(action)
