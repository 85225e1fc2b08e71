"""Trades: the journal of what was bought and sold, and brokers' exports."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="section:read",
    annexes=("views.annex:RecTrades",),
    questions="questions:questions",
    keys=("screens.dialogs:TradeDialogs",),
    commands={"trade": "commands:trade"},
    read_only_commands=("trade list",),
)
