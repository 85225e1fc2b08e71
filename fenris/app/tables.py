"""The tables that a workspace may have, each in a file or in another app's database."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

from fenris.core.result import Result, T_co
from fenris.drift.tables import predictions, prices, verdicts
from fenris.drift.tables.frames import frame_or_grid
from fenris.drives.section import DOOR_SUBJECTS, MODEL_SUBJECTS
from fenris.recs.store import hypotheses
from fenris.tables.columns import Column
from fenris.tables.table import Layout, Table, grid_of
from fenris.trades.store import table as trades


class TableFormat(NamedTuple, Generic[T_co]):
    name: str
    columns: Sequence[Column]
    load: Callable[[Table], T_co]
    alert_subjects: tuple[str, ...] = ()  # how those of the alerts that rest on it start
    other_names: tuple[str, ...] = ()  # what apps often call the table
    layout: Layout = grid_of

    def parse(self, table: Table) -> Result[T_co]:
        value = self.load(table)
        is_unreadable = bool(table.problems) and not table.has_good_rows
        subjects = self.alert_subjects if is_unreadable else ()
        return Result(value, table.problems, table.notices, subjects, (table.account,))


TRADES = TableFormat("trades", trades.TRADE_COLUMNS, trades.trades, (DOOR_SUBJECTS,))
HYPOTHESES = TableFormat(
    "hypotheses", hypotheses.COLUMNS, hypotheses.hypotheses, other_names=("hypothesis",)
)
PREDICTIONS = TableFormat(
    "predictions", predictions.COLUMNS, predictions.predictions, (MODEL_SUBJECTS,)
)
VERDICTS = TableFormat("verdicts", verdicts.VERDICT_COLUMNS, verdicts.verdicts)
PRICES = TableFormat("prices", prices.COLUMNS, prices.prices, layout=frame_or_grid)
FORMATS: tuple[TableFormat[object], ...] = (TRADES, HYPOTHESES, PREDICTIONS, VERDICTS, PRICES)
