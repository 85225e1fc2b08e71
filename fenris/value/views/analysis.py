"""What `fenris analyze` and `fenris backtest` print."""

from fenris.core.figures import count
from fenris.drift.views import registry
from fenris.trades.rules.trade import names_of
from fenris.ui.document import Block, Span, Tone, line
from fenris.value.section import ValueSection
from fenris.value.views import detail

TRADES_NAMED = 5


def analysis_blocks(section: ValueSection) -> list[Block]:
    blocks = [block for door in section.doors if door.recs for block in detail.analysis(door)]
    if any(door.proposals for door in section.doors):
        blocks += [line(), line("To answer one: `fenris weights approve ID`, or `reject ID`")]
    ids = {name for door in section.doors for rec in door.recorded for name in names_of(rec)}
    if stray := [
        trade.id for trade in section.trades.all if trade.rec_id and trade.rec_id not in ids
    ]:
        named = f"there is no such rec as the one named by {count(len(stray), 'trade')}"
        blocks += [line(), line(Span(named, Tone.WARN), f": {', '.join(stray[:TRADES_NAMED])}")]
    blocks += registry.analysis_blocks(section.drift)
    return blocks or [line("nothing to analyze yet: it needs recs, predictions or verdicts")]
