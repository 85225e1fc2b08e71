"""The columns of the table of hypotheses, and how its rows are read."""

from fenris.databases.table_sources import TableFormat
from fenris.recs.rules.hypotheses import Hypothesis
from fenris.tables.columns import Column, Near
from fenris.tables.table import Table

COLUMNS = (
    Column("id", required=True, near=Near(("hypothesis_id",))),
    Column("title", required=True, near=Near(unsure=("name", "hypothesis", "statement"))),
    Column("status"),
)


def hypotheses(table: Table) -> dict[str, Hypothesis]:
    return {id_: Hypothesis(row["title"], row["status"]) for id_, row in table.by("id").items()}


HYPOTHESES = TableFormat("hypotheses", COLUMNS, hypotheses, other_names=("hypothesis",))
