"""Trades: the journal of what was bought and sold, and the import of brokers' exports."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="section:read",
    annexes=("views.trade:RecTrades",),
    questions="questions:questions",
    keys={"screens.dialogs:TradeDialogs": ("log_trade", "close_trade", "link_trade", "edit")},
    commands={"trade": "commands:trade"},
    read_only_commands=("trade list",),
)
