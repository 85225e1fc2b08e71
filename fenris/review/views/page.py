"""The review's page. Its summary aims at one small screen; the week's full lists follow it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from fenris.advice.rules.fixes import is_real
from fenris.advice.section import AdviceOutcome
from fenris.core.figures import count, daily, money, monies, significant
from fenris.core.text import short_ids
from fenris.core.workspace import Workspace
from fenris.engine.reader import PastReader
from fenris.recs.rules.action_rate import tally
from fenris.recs.rules.rec import Rec
from fenris.recs.views.marks import mark
from fenris.review.section import ReviewSection
from fenris.review.views.advice import RULE, AdviceItem, advice_lines
from fenris.review.views.moved import folded_alerts, moved_lines, tone_of
from fenris.review.week import Earned, Review, review
from fenris.trades.links import recs_by_name
from fenris.trades.rules.trade import Trade, by_currency
from fenris.ui.document import (
    Block,
    Grid,
    Heading,
    Line,
    Page,
    Part,
    Span,
    Tone,
    bullet,
    glossary,
    joined,
    line,
    muted,
    spans,
)

LABEL_WIDTH = len("Decided  ")
MOST_MOVES, MOST_RESULTS, MOST_NAMED = 5, 2, 3
MEANINGS = (
    ("Advice", RULE),
    ("Decided", "Recs acted on, skipped or dismissed in the last 7 days."),
    (
        "Earned",
        "The P&L of the trades closed in those days, in each currency; the outcomes recorded; "
        "and the writes saved by storage fixes whose measurement ended.",
    ),
    (
        "Moved",
        "Against 7 days ago: an alert, a detector's state, an action rate by 5 points or into "
        "another band, an area's P&L, a weight, and a drive's daily writes by a factor of 1.5.",
    ),
    ("Waits", "What is yours to decide, close or record."),
)


@dataclass(frozen=True)
class ReviewItem(AdviceItem):
    past: PastReader = field(compare=False)
    key = "/review"

    def lines(self, width: int, expanded: bool) -> list[Line]:
        return [line("the weekly review")]

    def page(self, workspace: Workspace, section: ReviewSection) -> Page:
        return review_page(review(workspace, section, self.past), section)

    def explain(self, section: ReviewSection) -> Sequence[Block]:
        return [glossary(MEANINGS)]


def review_page(found: Review, section: ReviewSection) -> Page:
    moved, results = list(moved_lines(found, section)), _results(found.earned)
    has_advice = section.unlock.unlocked or section.unlock.applies
    advice = _labelled("Advice", advice_lines(section))
    blocks = [
        *([*advice, line()] if has_advice else []),
        *_labelled("Decided", _decided(found.decided)),
        *_labelled("Earned", _earned(found.earned, results)),
        *_labelled("Moved", _first(moved, MOST_MOVES) or [line(muted("nothing of note"))]),
        *_labelled("Waits", list(_waits(found, section)) or [line(muted("nothing"))]),
        *_under("The week's alerts", folded_alerts(found, section)),
        *_under("Also moved", _rest(moved, MOST_MOVES)),
        *_under("Also earned", _rest(results, MOST_RESULTS)),
        *_lists(found, section),
    ]
    start, end = found.week
    return Page(f"Weekly review · {start:%a %b %d} to {end:%a %b %d, %Y}", blocks)


def _labelled(label: str, lines: Iterable[Line]) -> Iterator[Line]:
    """A label in the margin costs no row, as a heading would."""
    for number, each in enumerate(lines):
        margin = Span(("" if number else label).ljust(LABEL_WIDTH), Tone.ACCENT)
        yield each._replace(left=(margin, *each.left), hang=LABEL_WIDTH + each.hang)


def _first(lines: Sequence[Line], most: int) -> list[Line]:
    rest = _rest(lines, most)
    return [*lines[: most - 1], bullet(muted(f"{len(rest)} more, below"))] if rest else [*lines]


def _rest(lines: Sequence[Line], most: int) -> Sequence[Line]:
    return lines[most - 1 :] if len(lines) > most else ()


def _under(heading: str, blocks: Sequence[Block]) -> list[Block]:
    return [Heading(heading), *blocks] if blocks else []


def _decided(recs: Sequence[Rec]) -> Iterator[Line]:
    if not recs:
        yield line(muted("nothing"))
        return
    ways = [f"{number} {way}" for way, number in tally(recs)._asdict().items() if number]
    fits = [rec.state.fit for rec in recs if rec.state.fit]
    fit = muted(f"; mean fit {significant(sum(fits) / len(fits), 2)} of 5") if fits else None
    yield line(f"{count(len(recs), 'rec')}: {', '.join(ways)}", fit)
    doors = Counter(rec.door for rec in recs).most_common()
    if len(doors) > 1:
        yield line(muted(", ".join(f"{number} in {door}" for door, number in doors)))


def _earned(earned: Earned, results: Sequence[Line]) -> Iterator[Line]:
    if earned.trades:
        closed = f" from {count(len(earned.trades), 'closed trade')}"
        yield line(*_totals(earned.trades), closed, muted(_on_recs(earned)))
    elif not results:
        yield line(muted("no trade was closed, and no outcome came in"))
    yield from _first(results, MOST_RESULTS)
    if earned.undated:
        trades = count(len(earned.undated), "closed trade has", "closed trades have")
        names = _named(list(short_ids(trade.id for trade in earned.undated).values()))
        yield bullet(muted(f"not placed in any week: {trades} no exit date ({names})"))


def _totals(trades: Sequence[Trade]) -> Iterator[Part]:
    totals = by_currency(trades)
    unnamed = "(no currency)" if len(totals) > 1 else None
    for number, (currency, total) in enumerate(totals.items()):
        yield " and " if number else None
        yield Span(money(total, currency or unnamed), tone_of(total))


def _on_recs(earned: Earned) -> str:
    if not earned.on_recs:
        return "; none is linked to a rec"
    if earned.on_recs == earned.trades:
        return ", on recs"
    return f"; {monies(by_currency(earned.on_recs))} of it on recs"


def _results(earned: Earned) -> list[Line]:
    return [*map(_saving, earned.savings), *map(_outcome, earned.outcomes)]


def _saving(outcome: AdviceOutcome) -> Line:
    saving = outcome.saving
    said = Span("saved about nothing", Tone.WARN)
    if saving and is_real(saving):
        is_floor = outcome.fix and outcome.fix.at_most and not outcome.rec.habit_since
        said = Span(f"saved {'at least ' if is_floor else ''}{daily(saving.saved)}", Tone.GOOD)
    return _about(outcome.rec, said)


def _outcome(rec: Rec) -> Line:
    parts: list[Part] = []
    if rec.outcome_value is not None:
        figure = significant(rec.outcome_value, 3)
        parts.append(Span(f"outcome {figure}", tone_of(rec.outcome_value)))
    if rec.drift_after is not None:
        before = "" if rec.drift_score is None else f"{rec.drift_score:g} "
        parts.append(f"drift {before}→ {rec.drift_after:g}")
    return _about(rec, *joined(parts))


def _about(rec: Rec, *said: Part) -> Line:
    return bullet(*said, muted(f": {rec.title}"))._replace(crop=True)


def _waits(found: Review, section: ReviewSection) -> Iterator[Line]:
    waiting, queue = found.waiting, section.recs.queue
    if queue.open:
        yield line(f"{count(queue.open, 'rec')} to decide", ", first:" if waiting.first else None)
    for rec in waiting.first:
        title = bullet(rec.title, muted(f" ({rec.door})"))
        yield title._replace(right=spans(mark(rec, section.now)), crop=True)
    if waiting.snoozes:
        first = waiting.snoozes[0]
        ending = count(len(waiting.snoozes), "snooze ends", "snoozes end")
        when = f"{first.state.snoozed_until:%a}"
        yield line(f"{ending} within a week", muted(f"; on {when}: {first.title}"), crop=True)
    if waiting.open_trades:
        trades = count(len(waiting.open_trades), "trade is", "trades are")
        yield line(f"{trades} open", muted(f": {_tickers(waiting.open_trades)}"), crop=True)
    if waiting.unclassified:
        trades = count(len(waiting.unclassified), "trade")
        tickers = muted(f": {_tickers(waiting.unclassified)}")
        yield line(f"{trades} with the cause not said (was it the rec?)", tickers, crop=True)
    if waiting.proposals:
        names = _named([f"{each.move.signal} in {each.door}" for each in waiting.proposals])
        proposals = count(len(waiting.proposals), "proposed weight")
        yield line(f"{proposals} to answer", muted(f": {names}"), crop=True)
    if waiting.no_outcome:
        recs = count(len(waiting.no_outcome), "acted rec has", "acted recs have")
        oldest = muted(f"; the oldest: {waiting.no_outcome[0].title}")
        yield line(f"{recs} no outcome yet", oldest, crop=True)


def _tickers(trades: Sequence[Trade]) -> str:
    return _named(list(dict.fromkeys(trade.ticker or trade.id for trade in trades)))


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _lists(found: Review, section: ReviewSection) -> Iterator[Block]:
    if found.decided:
        rows = [
            (muted(f"{rec.moment:%a %d}"), rec.door, mark(rec, section.now), rec.title)
            for rec in found.decided
        ]
        yield from (Heading("The week's decisions"), Grid((), rows, text_columns=4))
    if found.earned.trades:
        yield Heading("The week's closed trades")
        recs = recs_by_name(section.trades)
        trades = [_trade_row(trade, recs.get(trade.rec_id)) for trade in found.earned.trades]
        yield Grid((), trades, text_columns=3)


def _trade_row(trade: Trade, rec: Rec | None) -> Sequence[Part]:
    pnl = trade.pnl or 0.0
    return (
        muted(f"{trade.exit_at:%a %d}"),
        trade.ticker or trade.id,
        rec.title if rec else muted(trade.rec_id or "no rec"),
        Span(money(pnl, trade.currency), tone_of(pnl)),
    )
