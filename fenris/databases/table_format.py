"""A kind of table, which may be in a file or in another app's database."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

from fenris.core.result import Result, T_co
from fenris.tables.columns import Column
from fenris.tables.table import Layout, Table, grid_of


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
