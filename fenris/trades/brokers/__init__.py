"""The brokers whose exports can be imported.

To add one, describe its export as a `Layout` in a new module here, and list it in `LAYOUTS`."""

from fenris.trades.brokers import fidelity, interactive_brokers, robinhood, schwab, trading212

# A file is read with the first layout whose heading it has.
LAYOUTS = (
    *interactive_brokers.LAYOUTS,
    schwab.LAYOUT,
    fidelity.LAYOUT,
    robinhood.LAYOUT,
    trading212.LAYOUT,
)
BROKERS = tuple(dict.fromkeys(layout.broker for layout in LAYOUTS))
ANY_BROKER = f"{', '.join(BROKERS[:-1])} or {BROKERS[-1]}"
