"""How past forecasts have done, for `fenris backtest` and a drive's detail."""

from collections.abc import Sequence

from fenris.core.figures import count, percent, significant
from fenris.drives.backtest import Score
from fenris.drives.rules.backtest import BacktestQuestion
from fenris.ui.document import Block, Grid, Heading, Line, line, muted

QUESTIONS = {
    BacktestQuestion.RATE_7: "the rate, 7 days on",
    BacktestQuestion.RATE_28: "the rate, 28 days on",
    BacktestQuestion.BYTES_TO_WEAR: "bytes to later wear",
    BacktestQuestion.TIME_TO_WEAR: "time to later wear",
}
LARGEST_ERROR_SHOWN = 10
HEADER = "median error in", "forecasts", "Fenris", "lifetime average", "in range", "width"
LEGEND = (
    "In range: how often the likely range held what followed; the aim is 80%, over 28 days or more."
    " Width: its high end over its low end."
)


def score_blocks(scores: Sequence[Score]) -> list[Line | Grid]:
    return [Grid(HEADER, [_row(score) for score in scores]), line(muted(LEGEND))]


def _row(score: Score) -> tuple[str | None, ...]:
    shortcut = None if score.shortcut_error is None else _error(score.shortcut_error)
    errors = QUESTIONS[score.question], f"{score.forecasts:,}", _error(score.error), shortcut
    if score.coverage is None:
        return (*errors, None, None)
    width = "no end" if score.width is None else f"{significant(score.width, 2)}x"
    return (*errors, percent(score.coverage), width)


def _error(share: float) -> str:
    return f">{percent(LARGEST_ERROR_SHOWN)}" if share > LARGEST_ERROR_SHOWN else percent(share)


def backtest_blocks(scores: Sequence[Score], scored_drives: int) -> list[Block]:
    if not scores:
        return [line("nothing to score yet: it needs a drive with over a week of history")]
    method = (
        "For each past day with a reading: what Fenris would have said, against what followed. "
        "An error is a share of what followed. The lifetime average, totals over power-on hours, "
        "is the usual shortcut; it is scored on the same days, where a drive reports its hours."
    )
    heading = Heading(f"Backtest on {count(scored_drives, 'drive')}")
    return [heading, *score_blocks(scores), line(), line(muted(method))]
