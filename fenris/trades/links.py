"""Which recs and trades belong together, or may."""

from collections.abc import Callable

from fenris.core.lookup import listed_names, only
from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.recs.text import text_of
from fenris.trades.rules import hints
from fenris.trades.rules.trade import Side, Trade, names_of
from fenris.trades.section import TradesSection


def trades_of(section: TradesSection, rec: Rec) -> list[Trade]:
    names = names_of(rec)
    return [trade for trade in section.all if trade.rec_id in names]


def trading_doors(section: TradesSection) -> set[str]:
    """Those whose recs have closed trades, and the one that the price detectors report to."""
    closed = {trade.rec_id for trade in section.all if trade.pnl is not None}
    recs = section.recs.all if closed else ()
    earning = (rec.door for rec in recs if not closed.isdisjoint(names_of(rec)))
    return {section.settings.drift.door, *earning}


def is_about_trading(section: TradesSection, rec: Rec) -> bool:
    """Whether the keys for trades deserve a place in the footer. It reads no file."""
    if rec.door == STORAGE_DOOR:
        return False
    if rec.door in trading_doors(section) or trades_of(section, rec):
        return True
    return bool(hints.side_of(rec.title, {}) and hints.ticker_of(rec.title, {}, ()))


def hinted(section: TradesSection, rec: Rec) -> tuple[str | None, Side | None]:
    """The ticker and the side that the rec gives, if it does."""
    keys = text_of(section.recs, rec).keys
    traded = {trade.ticker for trade in section.all if trade.ticker}
    return hints.ticker_of(rec.title, keys, traded), hints.side_of(rec.title, keys)


def last_currency(section: TradesSection, ticker: str | None) -> str | None:
    """That of the ticker's newest trade, else of the newest of all."""
    stated = [trade for trade in section.all if trade.currency]
    alike = [trade for trade in stated if trade.ticker == ticker] or stated
    dated = (trade for trade in reversed(alike) if trade.entry_at)
    newest = max(dated, key=lambda trade: trade.entry_at or section.now, default=None)
    return (newest or alike[-1]).currency if alike else None


def find_trade(section: TradesSection, typed: str, to_close: bool = False) -> Trade:
    """By id, or by the start of one."""
    tests: list[Callable[[Trade], bool]] = [
        lambda trade: typed == trade.id,
        lambda trade: trade.id.startswith(typed) and (trade.pnl is None or not to_close),
    ]
    if not to_close:
        hint = "`fenris trade list` shows the ids"
        return only(section.all, tests, typed, "trade", lambda trade: trade.id, hint)
    still_open = listed_names(trade.id for trade in section.all if trade.pnl is None) or "none"
    hint = f"the open ones are: {still_open}"
    return only(section.all, tests, typed, "open trade", lambda trade: trade.id, hint)


def recs_by_name(section: TradesSection) -> dict[str | None, Rec]:
    """Each rec, by all that a trade may call it."""
    return {name: rec for rec in section.recs.all for name in names_of(rec)}
