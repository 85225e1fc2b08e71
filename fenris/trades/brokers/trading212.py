"""Trading 212's export of an account's history."""

from fenris.trades.brokers.layout import NOT_ZERO, Layout, NonFill, when
from fenris.trades.rules.fills import FillEffect

LAYOUT = Layout(
    name="Trading 212",
    broker="Trading 212",
    heading="(^|_)no_of_shares(_|$)",
    columns={
        "action": ["action"],
        "ticker": ["ticker"],
        "isin": ["isin"],
        "currency": ["currency_total", "currency_gross_total"],
        "price_currency": ["currency_price_share"],
        "price_rate": ["exchange_rate"],
        "at": ["time", "time_utc"],
        "qty": ["no_of_shares"],
        "price": ["price_share"],
        "cash": ["total", "gross_total"],
        "gain": ["result"],
        "currency_gain": ["currency_result"],
    },
    meanings=(
        when(NonFill.CASH, action="^dividend"),
        when(FillEffect.OPEN, action=r"\bbuy$"),
        when(FillEffect.CLOSE, action=r"\bsell$"),
        when(FillEffect.SPLIT, action="split|stock dividend", qty=NOT_ZERO),
        when(FillEffect.TRANSFER, action="^(transfer|spin|.*distribution)", qty=NOT_ZERO),
    ),
    sells=r"\b(sell|close|out)$",
    fees="^(?!withholding|deposit|currency_(?!conversion_fee)).*(fee|tax|levy|duty)$",
)
