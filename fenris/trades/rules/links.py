"""Finding the rec that a loosely written id means, and the trade that a rec's text is about.

The ticker and the side only prefill a form, so a doubtful one is left blank."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from fenris.core.text import SHORT_ID
from fenris.recs.rules.rec import Rec
from fenris.trades.rules.trade import Side, names_of

# Only a random id may be shortened. With other ids, r1 may be gone while r12 remains.
_RANDOM_ID = re.compile(r"[0-9a-f-]{32,}")
_NUMBER = re.compile(r"0*(\d+)(?:\.0)?")

TICKER_KEYS = ("ticker", "symbol", "asset", "tickers", "symbols")
SIDE_KEYS = ("side", "direction", "action")
VERBS = {
    **dict.fromkeys(("buy", "long", "add", "accumulate"), Side.BUY),
    **dict.fromkeys(("sell", "short", "trim", "reduce"), Side.SELL),
}
NOT_TICKERS = frozenset(
    {"AI", "CEO", "CPI", "EPS", "ETF", "EU", "EUR", "GBP", "IPO", "IRA", "ISA", "JPY", "UK"}
    | {"US", "USD", *map(str.upper, VERBS)}
)

_SYMBOL = re.compile(r"(?<![\w.])(\$?)([A-Z]{1,5}(?:[.-][A-Z]{1,3})?)(?!\w)")


def recs_meant(recs: Sequence[Rec], names: set[str]) -> dict[str, list[Rec]]:
    """Return, for each name that is not exactly a rec's, the recs that it could mean."""
    inexact = names.difference(name for rec in recs for name in names_of(rec))
    if not inexact:
        return {}
    known: dict[str, list[Rec]] = defaultdict(list)
    for rec in recs:
        for spelling in _spellings(rec):
            known[spelling].append(rec)
    return {name: known.get(_plain(name), []) for name in sorted(inexact)}


def _spellings(rec: Rec) -> set[str]:
    stem = (rec.path or "").rpartition("/")[2].rpartition(".")[0]
    own = {_plain(name) for name in (rec.id, rec.row_id, stem) if name}
    starts = {
        name[:length]
        for name in filter(_RANDOM_ID.fullmatch, own)
        for length in range(SHORT_ID, len(name))
    }
    return own | starts | {f"{rec.door.casefold()}/{name}" for name in own}


def _plain(name: str) -> str:
    """Strip what a markdown link adds or a spreadsheet changes, such as the zeros of 007."""
    name = name.casefold().strip("[]# ").removesuffix(".md")
    number = _NUMBER.fullmatch(name)
    return number[1] if number else name


def ticker_of(title: str, keys: Mapping[str, object], traded: Container[str]) -> str | None:
    """Return the ticker in the rec's keys, or else the only symbol in its title. A symbol with a
    `$`, or one that was `traded` before, is preferred to other capitals."""
    for key in TICKER_KEYS:
        value = keys.get(key)
        if isinstance(value, list) and len(value) == 1:
            (value,) = value
        if isinstance(value, str) and value.strip():
            return value.strip()
    found = _SYMBOL.findall(title)
    sure = {symbol for dollar, symbol in found if dollar or (symbol in traded and symbol[1:])}
    likely = {symbol for _, symbol in found if len(symbol) > 1} - NOT_TICKERS
    symbols = sure or likely
    return symbols.pop() if len(symbols) == 1 else None


def side_of(title: str, keys: Mapping[str, object]) -> Side | None:
    """Return the side in the rec's keys, or else in the first word of its title. Later words don't
    count, since "Don't buy" is no advice to buy."""
    first_word = title.partition(" ")[0].rstrip(":")
    said = (*(keys.get(key) for key in SIDE_KEYS), first_word)
    return next(filter(None, (VERBS.get(str(each).strip().lower()) for each in said)), None)
