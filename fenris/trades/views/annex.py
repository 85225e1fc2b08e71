"""Which keys for trades a rec offers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecAnnex
from fenris.trades.links import is_about_trading, trades_of
from fenris.trades.rules.trade import Trade, trades_by_rec
from fenris.trades.section import TradesSection
from fenris.trades.views.trade import of_rec
from fenris.ui.document import Block


def trade_keys(section: TradesSection, rec: Rec) -> list[str]:
    if not is_about_trading(section, rec):
        return []
    has_open = any(trade.pnl is None for trade in trades_of(section, rec))
    applies = {"log_trade": True, "close_trade": has_open, "link_trade": bool(section.all)}
    return [key for key in applies if applies[key]]


@dataclass(frozen=True)
class RecTrades(RecAnnex):
    """A rec's trades, and the keys for them."""

    section: TradesSection

    def records(self, rec: Rec) -> Iterable[Block]:
        return of_rec(self._trades(rec))

    def actions(self, rec: Rec) -> Sequence[str]:
        return trade_keys(self.section, rec)

    def document(self, rec: Rec) -> Mapping[str, object]:
        trades = [
            {"id": t.id, "rec_influence_kind": t.influence, "pnl": t.pnl, "currency": t.currency}
            for t in self._trades(rec)
        ]
        return {"trades": trades}

    def _trades(self, rec: Rec) -> list[Trade]:
        return trades_by_rec([rec], self.section.all).get(rec.id, [])
