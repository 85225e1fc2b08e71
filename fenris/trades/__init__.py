"""Trades: the journal of what was bought and sold, and the import of brokers' exports."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="section:read",
    annexes=("views.trade:RecTrades",),
    questions="questions:questions",
    keys=("screens.keys:TradeKeys",),
    commands={"trade": "commands:trade"},
    read_only_commands=("trade list",),
)
