"""Trades as JSON."""

from fenris.trades.rules.trade import Trade
from fenris.ui.json import Json, float_or_none, iso_or_none


def trade_document(trade: Trade) -> Json:
    return {
        "id": trade.id,
        "ticker": trade.ticker,
        "side": trade.side,
        "qty": float_or_none(trade.qty),
        "entry_price": float_or_none(trade.entry_price),
        "entry_at": iso_or_none(trade.entry_at),
        "exit_price": float_or_none(trade.exit_price),
        "exit_at": iso_or_none(trade.exit_at),
        "pnl": trade.pnl,
        "currency": trade.currency,
        "related_rec_id": trade.rec_id,
        "rec_influence_kind": trade.influence,
    }
