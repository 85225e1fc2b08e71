"""Matching the name of a price file, or a ticker in it, to an asset, across sites' spellings."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fenris.core.text import word

# For each market: Yahoo's suffix, Stooq's, and TradingView's exchanges.
MARKETS = {
    "us": ("us", "nasdaq", "nyse", "amex", "bats", "cboe", "otc"),
    "uk": ("l", "uk", "lse"),
    "de": ("de", "xetr"),
    "jp": ("t", "jp", "tse"),
    "hk": ("hk", "hkex"),
    "au": ("ax", "asx"),
    "ca": ("to", "tsx"),
    "in": ("ns", "nse"),
    "pl": ("wa", "gpw"),
    "ch": ("sw", "six"),
    "hu": ("bd", "hu", "bet"),
}
_MARKET_OF = {name: market for market, names in MARKETS.items() for name in names}
_COPY = re.compile(r" ?\(\d+\)$")  # a browser's mark on a second download
_SPELLINGS = tuple(
    re.compile(pattern)
    for pattern in (
        # TradingView: `NASDAQ_ACME, 1D`, `ASX_DLY_ACME, 1D_5871b`, `CME_MINI_ES1!, D`
        r"(?:(?P<market>[a-z0-9]+)_(?:(?:dly|eod|mini|idc)_)*)?(?P<symbol>.+),[ _]?1?d(?:_\w{5})?",
        r"(?P<market>[a-z0-9_]+):(?P<symbol>.+)",
        # Stooq: `acme_us_d`, `^spx_d`
        r"(?P<symbol>.+?)(?:[_.](?P<market>us|uk|de|jp|hk|hu))?_d",
        # Nasdaq, once the ticker is added to `HistoricalData_1680608572393`
        r"(?P<symbol>.+?)[_ -]historical(?:data|quotes)(?:_\d+)?",
        r"historical(?:data|quotes)(?:_\d+)?[_ -](?P<symbol>\D.*)",
        # Yahoo, and Stooq's bulk files: `ACME.AX`, `acme.us`
        rf"(?P<symbol>.+)\.(?P<market>{'|'.join(_MARKET_OF)})",
    )
)


class MarketListing(NamedTuple):
    symbol: str  # its letters and digits, so that BRK.B is brk-b
    market: str | None


def listing(name: str) -> MarketListing:
    """Return the symbol and the market that a file name or a ticker stands for."""
    bare = _COPY.sub("", name.casefold())
    found = next(filter(None, (spelling.fullmatch(bare) for spelling in _SPELLINGS)), None)
    parts = found.groupdict() if found else {"symbol": bare}
    market = parts.get("market")
    return MarketListing(
        word(parts["symbol"]).replace("_", ""), _MARKET_OF.get(market or "", market)
    )


class AssetMatch(NamedTuple):
    closeness: int
    assets: list[str]  # more than one where the verdicts spell it in several ways


EXACT, SAME_MARKET, ANY_MARKET = 3, 2, 1


class Assets:
    """The assets that the verdicts name, indexed for matching."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_word: dict[str, list[str]] = {}
        self._by_listing: dict[MarketListing, list[str]] = {}
        for name in names:
            self._by_word.setdefault(word(name), []).append(name)
            self._by_listing.setdefault(listing(name), []).append(name)

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def match(self, name: str) -> AssetMatch | None:
        """Return the assets that the name matches most closely, or None.

        An asset that names its market takes only that market's prices, so BHP.AX is not BHP.
        """
        own = listing(name)
        for closeness, assets in (
            (EXACT, self._by_word.get(word(name))),
            (SAME_MARKET, self._by_listing.get(own)),
            (ANY_MARKET, self._by_listing.get(own._replace(market=None))),
        ):
            if assets:
                return AssetMatch(closeness, assets)
        return None
