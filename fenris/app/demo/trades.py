"""The demo's trades: those that follow the signal `momentum` lose more than the others gain."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from fenris.core.csv_output import to_csv
from fenris.core.times import iso

# By signal: the P&L of the trades that followed its recs, in turn.
RESULTS = {"concentration": (120, 85, -40, 60, 95, 30), "momentum": (-210, 45, -160, -95, 70, -150)}
TICKERS = {"index": "INDEX", "Rebalance": "BOND", "chip": "CHIP", "energy": "FUEL"}
QUANTITY = 10
HELD = timedelta(days=6)
COLUMNS = (
    *("id", "ticker", "side", "qty", "entry_price", "entry_at", "exit_price", "exit_at"),
    *("currency", "related_rec_id", "rec_influence_kind"),
)


def table(acted: Sequence[Mapping[str, Any]], now: datetime) -> str:
    still_open = {
        "id": f"t{2 * len(acted) + 1}",
        "ticker": "CHIP",
        "entry_price": 118,
        "entry_at": iso(now - timedelta(days=2)),
    }
    shared = {"side": "buy", "qty": QUANTITY, "currency": "USD"}
    trades = [shared | trade for trade in (*_closed(acted, now), still_open)]
    return to_csv(COLUMNS, ([trade.get(name) for name in COLUMNS] for trade in trades))


def _closed(acted: Sequence[Mapping[str, Any]], now: datetime) -> Iterator[dict[str, object]]:
    """Yield two closed trades for each rec. One in eleven is marked as influenced by its rec."""
    for turn in range(2 * len(acted)):
        rec, lot = acted[turn // 2], turn % 2
        results = RESULTS[rec["signals_fired"][0]]
        pnl = results[(turn // 2 - lot) % len(results)]
        entry_at, entry_price = rec["acted_at"] + timedelta(hours=1 + lot), 90 + turn
        yield {
            "id": f"t{turn + 1}",
            "ticker": next(ticker for word, ticker in TICKERS.items() if word in rec["title"]),
            "entry_price": entry_price,
            "entry_at": iso(entry_at),
            "exit_price": entry_price + pnl / QUANTITY,
            "exit_at": iso(min(entry_at + HELD / (1 + lot), now - timedelta(days=1))),
            "related_rec_id": rec["id"],
            "rec_influence_kind": "influenced" if turn % 11 == 10 else "preceded_independent",
        }
