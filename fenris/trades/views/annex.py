"""Which keys for trades a rec offers."""

from fenris.drives.section import Report
from fenris.recs.rules.rec import Rec
from fenris.trades.links import is_about_trading, trades_of


def trade_keys(report: Report, rec: Rec) -> list[str]:
    if not is_about_trading(report, rec):
        return []
    has_open = any(trade.pnl is None for trade in trades_of(report, rec))
    applies = {"log_trade": True, "close_trade": has_open, "link_trade": bool(report.trades)}
    return [key for key in applies if applies[key]]
