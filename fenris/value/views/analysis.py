"""What `fenris analyze` and `fenris backtest` print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fenris.core.figures import count
from fenris.drift.views import registry
from fenris.drives.section import Report
from fenris.drives.views.scores import score_blocks
from fenris.ui.document import Block, Heading, Span, Tone, line, muted
from fenris.value.rules.value import names_of
from fenris.value.views import detail

if TYPE_CHECKING:
    from fenris.drives.backtest import Score

TRADES_NAMED = 5


def analysis_blocks(report: Report) -> list[Block]:
    blocks = [block for door in report.doors if door.recs for block in detail.analysis(door)]
    if any(door.proposals for door in report.doors):
        blocks += [line(), line("To answer one: `fenris weights approve ID`, or `reject ID`")]
    ids = {name for door in report.doors for rec in door.recorded for name in names_of(rec)}
    if stray := [trade.id for trade in report.trades if trade.rec_id and trade.rec_id not in ids]:
        named = f"there is no such rec as the one named by {count(len(stray), 'trade')}"
        blocks += [line(), line(Span(named, Tone.WARN), f": {', '.join(stray[:TRADES_NAMED])}")]
    blocks += registry.analysis_blocks(report)
    return blocks or [line("nothing to analyze yet: it needs recs, predictions or verdicts")]


def backtest_blocks(scores: "Sequence[Score]", scored_drives: int) -> list[Block]:
    if not scores:
        return [line("nothing to score yet: it needs a drive with over a week of history")]
    method = (
        "For each past day with a reading: what Fenris would have said, against what followed. "
        "An error is a share of what followed. The lifetime average, totals over power-on hours, "
        "is the usual shortcut; it is scored on the same days, where a drive reports its hours."
    )
    heading = Heading(f"Backtest on {count(scored_drives, 'drive')}")
    return [heading, *score_blocks(scores), line(), line(muted(method))]
