"""Which recs and trades belong together, or may."""

from fenris.drives.section import Report
from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.recs.text import text_of
from fenris.trades.rules import hints
from fenris.value.rules.value import Side, Trade, ValueKind, names_of


def trades_of(report: Report, rec: Rec) -> list[Trade]:
    names = names_of(rec)
    return [trade for trade in report.trades if trade.rec_id in names]


def trading_doors(report: Report) -> set[str]:
    """Those whose recs have closed trades, and the one that the price detectors report to."""
    earning = (door for door in report.doors if door.value and door.value.kind is ValueKind.PNL)
    return {report.settings.drift.door, *(door.name for door in earning)}


def is_about_trading(report: Report, rec: Rec) -> bool:
    """Whether the keys for trades deserve a place in the footer. It reads no file."""
    if rec.door == STORAGE_DOOR:
        return False
    if rec.door in trading_doors(report) or trades_of(report, rec):
        return True
    return bool(hints.side_of(rec.title, {}) and hints.ticker_of(rec.title, {}, ()))


def hinted(report: Report, rec: Rec) -> tuple[str | None, Side | None]:
    """The ticker and the side that the rec gives, if it does."""
    keys = text_of(report, rec).keys
    traded = {trade.ticker for trade in report.trades if trade.ticker}
    return hints.ticker_of(rec.title, keys, traded), hints.side_of(rec.title, keys)


def last_currency(report: Report, ticker: str | None) -> str | None:
    """That of the ticker's newest trade, else of the newest of all."""
    stated = [trade for trade in report.trades if trade.currency]
    alike = [trade for trade in stated if trade.ticker == ticker] or stated
    dated = (trade for trade in reversed(alike) if trade.entry_at)
    newest = max(dated, key=lambda trade: trade.entry_at or report.now, default=None)
    return (newest or alike[-1]).currency if alike else None
