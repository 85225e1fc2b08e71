"""The options that are offered when a trade is linked, closed or removed."""

from collections.abc import Sequence

from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.recs.text import title_and_body
from fenris.trades.rules.suggestion import suggested_rec
from fenris.trades.rules.trade import Influence, Trade, names_of, newest_first
from fenris.trades.section import TradesSection, recs_by_name, ticker_and_side_of, trading_doors
from fenris.trades.views.trade import day, position, result
from fenris.ui.document import Block, Line, Span, Tone, line, muted

ANSWERS = {
    Influence.INFLUENCED: "Yes: the rec caused it",
    Influence.PRECEDED_INDEPENDENT: "No: I would have made it anyway",
    None: "Not sure: link it, and leave that unsaid",
}
UNLINK = "Unlink: it has nothing to do with this rec"
# The options are listed in the order of these ranks.
LINKED, SUGGESTED, FREE, TAKEN = range(4)
MARKS = {
    LINKED: Span("linked; change or unlink  ", Tone.ACCENT),
    SUGGESTED: Span("suggested  ", Tone.GOOD),
    TAKEN: muted("has another rec  "),
}


def recs_for(section: TradesSection, trade: Trade) -> list[tuple[Line, Rec]]:
    """Return the recs that a trade could be linked to, the likeliest first."""
    recs = [rec for door in section.recs.doors if door.name != STORAGE_DOOR for rec in door.recs]
    its_own = recs_by_name(section).get(trade.rec_id)
    suggested = suggested_rec(trade, recs, lambda rec: title_and_body(section.recs, rec))
    if its_own and its_own.door == STORAGE_DOOR:
        recs.append(its_own)

    def rank(rec: Rec) -> int:
        return LINKED if rec is its_own else SUGGESTED if rec is suggested else FREE

    def row(rec: Rec) -> Line:
        right = MARKS.get(rank(rec)), muted(rec.door)
        return line(muted(f"{day(rec.created_at)}  "), rec.title, right=right, crop=True)

    trading = trading_doors(section)
    newest = sorted(recs, key=lambda rec: (rec.door in trading, rec.created_at), reverse=True)
    return [(row(rec), rec) for rec in sorted(newest, key=rank)]


def trades_for(section: TradesSection, rec: Rec) -> list[tuple[Line, Trade]]:
    """Return the trades that could be linked to a rec, the likeliest first."""
    names, ticker = names_of(rec), (ticker_and_side_of(section, rec)[0] or "").upper()

    def rank(trade: Trade) -> int:
        if trade.rec_id:
            return LINKED if trade.rec_id in names else TAKEN
        return SUGGESTED if ticker and (trade.ticker or "").upper() == ticker else FREE

    ranked = sorted(newest_first(section.all), key=rank)
    return [(trade_row(trade, MARKS.get(rank(trade))), trade) for trade in ranked]


def trade_row(trade: Trade, mark: Span | None = None) -> Line:
    opened = muted(f"{day(trade.entry_at) or 'no date':<10}  ")
    return line(opened, position(trade), right=(mark, result(trade)), crop=True)


def pair_row(trade: Trade, rec: Rec) -> Line:
    opened = muted(f"{day(trade.entry_at)}  ")
    return line(opened, position(trade), muted("  to the rec  "), rec.title, crop=True)


def cause_question(trade: Trade, answers: Sequence[str]) -> list[Block]:
    return [line(f"You {position(trade)}." if trade.side else position(trade)), *_numbered(answers)]


def removal_question(trade: Trade) -> list[Block]:
    return [trade_row(trade), *_numbered(["Remove it from the journal", "Keep it"])]


def _numbered(answers: Sequence[str]) -> list[Line]:
    return [line(Span(f"{n} ", Tone.ACCENT), text) for n, text in enumerate(answers, 1)]
