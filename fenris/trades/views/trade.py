"""One trade in words, and trades as a grid."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction

from fenris.core.figures import money
from fenris.core.numbers import as_decimal
from fenris.core.text import distinct_length, short_ids
from fenris.trades.rules.trade import Influence, Side, Trade
from fenris.ui.document import Block, Grid, Heading, Span, Tone, bullet, joined, line, muted

OPENED = {Side.BUY: "bought", Side.SELL: "sold"}
CAUSES = {
    Influence.INFLUENCED: "caused by the rec",
    Influence.PRECEDED_INDEPENDENT: "my own idea",
    None: "cause not said",
}


def number(exact: Fraction | None) -> str:
    return "" if exact is None else f"{as_decimal(exact):,f}"


def day(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d}" if moment else ""


def name(trade: Trade) -> str:
    return trade.ticker or f"trade {trade.id}"


def position(trade: Trade) -> str:
    """Like `bought 10 ACME at 100 → 110`, without what is not known."""
    words = [OPENED[trade.side] if trade.side else "", number(trade.qty), name(trade)]
    if trade.entry_price is not None:
        words.append(f"at {number(trade.entry_price)}")
    if trade.exit_price is not None:
        words.append(f"→ {number(trade.exit_price)}")
    return " ".join(filter(None, words))


def amount(pnl: float, currency: str | None) -> Span:
    tone = Tone.GOOD if pnl > 0 else Tone.BAD if pnl < 0 else Tone.PLAIN
    return Span(money(pnl, currency), tone)


def result(trade: Trade) -> Span:
    if trade.pnl is not None:
        return amount(trade.pnl, trade.currency)
    return Span("P&L unknown", Tone.WARN) if trade.exit_at else Span("open", Tone.ACCENT)


def of_rec(trades: Sequence[Trade]) -> Iterator[Block]:
    """The part of a rec's page."""
    if not trades:
        return
    ids = short_ids(trade.id for trade in trades)
    yield Heading("Trades")
    for trade in trades:
        dates = " to ".join(day(each) for each in (trade.entry_at, trade.exit_at) if each)
        facts = filter(None, (dates, CAUSES[trade.influence], f"id {ids[trade.id]}"))
        yield bullet(*joined([position(trade), result(trade)]))
        yield line("  ", *joined(map(muted, facts)), hang=2)


def listing(trades: Sequence[Trade]) -> Grid:
    """Each id is cut to a start that no other has, which every command takes."""
    length = distinct_length(trade.id for trade in trades)
    rec_ids = short_ids(trade.rec_id for trade in trades if trade.rec_id)
    rows = [
        (
            trade.id[:length],
            position(trade),
            day(trade.entry_at),
            day(trade.exit_at),
            rec_ids[trade.rec_id] if trade.rec_id else None,
            CAUSES[trade.influence] if trade.rec_id else None,
            result(trade),
        )
        for trade in trades
    ]
    return Grid(("id", "trade", "opened", "closed", "rec", "why", "P&L"), rows, text_columns=6)
