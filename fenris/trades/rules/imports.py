"""These rules say which of the journal's trades an import writes, takes over or leaves alone."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from itertools import product

from fenris.trades.rules.fills import TradePart, underlying
from fenris.trades.rules.trade import Trade

LOGGED_WITHIN_DAYS = 3


def needs_saving(part: TradePart, earlier: TradePart | None, stored: Trade | None) -> bool:
    """A user's edit stays until the broker has news of that trade. Importing its fills again
    brings back a row that is missing."""
    has_changed = earlier is not None and earlier.trade != part.trade
    if stored is None or stored.qty == 0:
        return part.is_in_the_files or has_changed or earlier is None
    is_closed_by_user = stored.pnl is not None and (earlier is None or earlier.trade.pnl is None)
    if is_closed_by_user and part.trade.pnl is None:
        return False
    closes = stored.pnl is None and part.trade.pnl is not None
    return has_changed or (closes and part.is_in_the_files)


def succeeding(
    before: Mapping[str, TradePart], after: Mapping[str, TradePart]
) -> dict[str, TradePart]:
    """Return the parts, where each that supplies the purchase of a sale which stood alone until
    now follows that sale's trade, and so inherits its link or its removal."""
    alone = {
        part.closing.signature: id_
        for id_, part in before.items()
        if part.closing and part.opening is None and id_ not in after
    }
    parts = dict(after)
    for id_, part in after.items() if alone else ():
        if id_ not in before and part.closing and part.closing.signature in alone:
            parts[id_] = part._replace(follows=alone[part.closing.signature])
    return parts


def with_links(parts: Mapping[str, TradePart], stored: Mapping[str, Trade]) -> dict[str, Trade]:
    """What the user said of a purchase holds for each part into which later sales split it."""
    trades: dict[str, Trade] = {}
    for id_, part in parts.items():
        follows = part.follows or ""
        said = stored.get(id_) or trades.get(follows) or stored.get(follows) or part.trade
        trades[id_] = part.trade._replace(rec_id=said.rec_id, influence=said.influence)
    return trades


def still_removed(
    parts: Mapping[str, TradePart], earlier: Collection[str], removed: Collection[str]
) -> set[str]:
    """Return the removed trades, and the parts that new sales split off them."""
    found: set[str] = set()
    for id_, part in parts.items():
        follows_one = part.follows in found or part.follows in removed
        if id_ in removed or (id_ not in earlier and follows_one):
            found.add(id_)
    return found


def taken_over(parts: Mapping[str, TradePart], by_hand: Iterable[Trade]) -> dict[str, Trade]:
    """Return, for each part that the user has clearly logged, that trade. None serves twice."""
    free: dict[Hashable, deque[Trade]] = defaultdict(deque)
    tickers = set()
    for logged in by_hand:
        tickers.add((logged.ticker or "").upper())
        for description in _descriptions(logged):
            free[description].append(logged)
    parts = {id_: part for id_, part in parts.items() if part.fills[0].ticker in tickers}
    still_open = {part.opening for part in parts.values() if part.trade.pnl is None}
    found: dict[str, Trade] = {}
    used: set[str] = set()
    for id_, part in parts.items():
        for description in _wanted(part, is_partly_open=part.opening in still_open):
            queue = free.get(description)
            while queue and queue[0].id in used:
                queue.popleft()
            if queue:
                found[id_] = queue.popleft()
                used.add(found[id_].id)
                break
    return found


def _descriptions(logged: Trade) -> Iterator[Hashable]:
    """Yield each description under which `_wanted` may look for a logged trade."""
    held = (logged.ticker or "").upper(), logged.side, logged.qty, logged.currency
    entry = held, logged.entry_price, _day(logged.entry_at)
    yield entry, "exit", logged.exit_price
    yield entry, "any"
    if logged.pnl is None:
        yield entry, "open"
    else:
        yield held, "sold", _day(logged.exit_at)


def _wanted(part: TradePart, *, is_partly_open: bool) -> Iterator[Hashable]:
    """Yield the descriptions of a logged trade that would be this part, the closest first."""
    trade, opening = part.trade, part.opening
    currencies = trade.currency, None
    if opening is None:
        for currency in currencies:
            yield (trade.ticker, trade.side, trade.qty, currency), "sold", _day(trade.exit_at)
        return
    sizes = [(trade.qty, trade.entry_price, False)]
    if part.follows is None:
        # Splitting a trade that the user has closed must not open some of it again.
        sizes.append((abs(opening.qty) * (opening.multiplier or 1), opening.price, is_partly_open))
    days = _day(trade.entry_at), opening.at.date()
    for same_exit, size, currency, day in product((True, False), sizes, currencies, days):
        qty, price, must_be_open = size
        entry = (opening.ticker, trade.side, qty, currency), price, day
        if must_be_open:
            yield entry, "open"
        else:
            yield (entry, "exit", trade.exit_price) if same_exit else (entry, "any")


def _day(moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def lookalikes(parts: Mapping[str, TradePart], by_hand: Iterable[Trade]) -> dict[str, Trade]:
    """Return, for each part that has one, a trade logged by hand that may be the same."""
    by_ticker: dict[str, dict[Hashable, Trade]] = defaultdict(dict)
    for logged in by_hand:
        known = by_ticker[underlying((logged.ticker or "").upper())]
        known.setdefault((logged.side, logged.qty, "entry", _day(logged.entry_at)), logged)
        if logged.pnl is not None:
            known.setdefault((logged.side, logged.qty, "exit", _day(logged.exit_at)), logged)
    found = {}
    for id_, part in parts.items():
        if known := by_ticker[underlying(part.fills[0].ticker)]:
            alike = (known[each] for each in _resembling(part) if each in known)
            if logged_trade := next(alike, None):
                found[id_] = logged_trade
    return found


def _resembling(part: TradePart) -> Iterator[Hashable]:
    fill = part.fills[0]
    offsets = sorted(range(-LOGGED_WITHIN_DAYS, LOGGED_WITHIN_DAYS + 1), key=abs)
    days = [*(fill.at.date() + timedelta(days=offset) for offset in offsets), None]
    quantities = dict.fromkeys((part.trade.qty, abs(fill.qty), None))
    return product((part.trade.side, None), quantities, ["entry" if part.opening else "exit"], days)
