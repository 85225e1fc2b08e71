"""Schwab's export of transactions."""

from fenris.trades.brokers.layout import EMPTY, FILLED, MONEY_MARKET, Layout, NonFill, when
from fenris.trades.rules.fills import FillEffect

LAYOUT = Layout(
    name="Schwab",
    broker="Schwab",
    heading="(^|_)fees_comm(_|$)",
    columns={
        "action": ["action"],
        "ticker": ["symbol"],
        "at": ["date"],
        "qty": ["quantity"],
        "price": ["price"],
        "cash": ["amount"],
    },
    meanings=(
        when(NonFill.CASH, ticker=MONEY_MARKET),
        when(NonFill.NOT_SHARES, option=EMPTY, action="to (open|close)$"),
        when(NonFill.PAYOUT, action="^cash merger", qty=EMPTY),
        when(NonFill.CASH, qty=EMPTY, action="^(?!buy|sell|cancel|reinvest shares)."),
        when(FillEffect.CANCEL, action="^cancel (buy|sell)"),
        when(FillEffect.OPEN, action="^(buy|reinvest shares|sell short|(buy|sell) to open)$"),
        when(FillEffect.CLOSE, action="^(sell|buy to cover|(buy|sell) to close)$"),
        when(FillEffect.END, option=FILLED, action="^(expired|assigned|exchange or exercise)"),
        when(FillEffect.END, action="^cash merger"),
        when(FillEffect.SPLIT, action="^stock (split|div)"),
        when(FillEffect.EXCHANGE, action="^(reverse split|stock merger|name change|conversion)"),
        when(FillEffect.TRANSFER, action="transfer|^journal|^stock plan|^spin"),
    ),
    sells="^sell",
    fees="^fees_comm$",
    currency="USD",
    newest_first=True,
    month_first=True,
    account_line=r"^transactions_for_account_(?:.*_)?x*(\d{3,})_as_of_",
    account_in_name=r"(?:^|_)x+_?(\d{3,4})(?:_|$)",
    account_digits=3,  # its newer exports show no more
)
