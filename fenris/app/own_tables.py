"""The workspace's tables. One that has none is spared the import of everything that reads them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fenris.core.context import Context
from fenris.core.result import Result
from fenris.core.settings import TABLES
from fenris.value.rules.value import Trade

if TYPE_CHECKING:
    from fenris.drift.rules.predictions import Predictions
    from fenris.drift.rules.verdicts import Verdict
    from fenris.recs.rules.hypotheses import Hypothesis


class Tables(NamedTuple):
    """A value is None if there is no such table, or it can't be reached."""

    predictions: "Result[Predictions | None]" = Result(None)
    trades: Result[Sequence[Trade] | None] = Result(None)
    hypotheses: "Result[dict[str, Hypothesis] | None]" = Result(None)
    verdicts: "Result[Sequence[Verdict] | None]" = Result(None)


def read_tables(context: Context) -> Tables:
    if not context.settings.tables and context.table_files.keys().isdisjoint(TABLES):
        return Tables()
    from fenris.app import tables
    from fenris.databases.table_reader import read_table

    return Tables(
        predictions=read_table(context, tables.PREDICTIONS),
        trades=read_table(context, tables.TRADES),
        hypotheses=read_table(context, tables.HYPOTHESES),
        verdicts=read_table(context, tables.VERDICTS),
    )
