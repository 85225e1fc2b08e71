"""Caution: whether an adviser's HOLD misses more rises than chance would. It raises no alert."""

from typing import TYPE_CHECKING

from fenris.core.context import Context
from fenris.core.result import Result, combined
from fenris.core.times import day_of
from fenris.drift.detectors.detector import Detector

if TYPE_CHECKING:
    from fenris.drift.rules.lift import Lift


def _measure(context: Context) -> "Result[Lift | None]":
    if not (context.has_table("verdicts") or context.settings.tables):
        return Result(None)
    from fenris.databases.table_reader import read_table
    from fenris.drift.price_reader import read_prices
    from fenris.drift.rules.lift import Lift, lift
    from fenris.drift.rules.market import Market, Unscored
    from fenris.drift.tables.verdicts import VERDICTS

    table, settings, today = (
        read_table(context, VERDICTS),
        context.settings.lift,
        day_of(context.now),
    )
    verdicts = table.value
    prices = read_prices(context, sorted({verdict.asset for verdict in verdicts or ()}))
    if not verdicts:
        is_awaited = verdicts is None and "verdicts" in context.settings.tables
        is_unread = is_awaited or table.problems
        return combined(
            Lift(0, (), {}, has_unread_input=True) if is_unread else None, [table, prices]
        )

    def build() -> Lift:
        markets = {
            asset: Market([bar for bar in bars if bar.day <= today])
            for asset, bars in prices.value.bars.items()
        }
        cutoff = day_of(settings.cutoff) if settings.cutoff else None
        found = lift(verdicts, markets, today, cutoff, settings.lookback_days)
        lacks_prices = Unscored.NO_PRICES in found.left_out
        return found._replace(has_unread_input=lacks_prices and prices.value.has_unread)

    found = context.memoized("caution", (verdicts, prices, settings, today), build)
    return combined(found, [table, prices])


CAUTION = Detector("caution", _measure, conditions=lambda _found, _alerts: ())
