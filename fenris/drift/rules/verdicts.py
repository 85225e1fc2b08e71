"""How each of an adviser's verdicts turned out."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from fenris.drift.rules.market import Market, Regime, Unscored

HOLD = "HOLD"
BULLISH = frozenset({"BUY", "ACCUMULATE"})
BEARISH = frozenset({"SELL", "TRIM"})


class PriceMove(StrEnum):
    UP = auto()
    DOWN = auto()
    FLAT = auto()


class Verdict(NamedTuple):
    day: int
    asset: str
    verdict: str
    # A review that came with it, keyed like "7d".
    returns: Mapping[str, float] | None = None
    hits: Mapping[str, bool] | None = None
    moves: Mapping[str, PriceMove] | None = None
    regime: str | None = None
    is_contaminated: bool = False  # marked as given by an adviser that may have seen the outcome


class VerdictReview(NamedTuple):
    regime: str
    change: float
    hit: bool
    move: PriceMove | None


def review(verdict: Verdict, window: int, market: Market | None) -> VerdictReview | Unscored:
    if verdict.verdict not in BULLISH | BEARISH | {HOLD}:
        return Unscored.OTHER_VERDICT
    if verdict.regime:
        return _supplied(verdict, window, verdict.regime) or _from_prices(verdict, window, market)
    found = _from_prices(verdict, window, market)
    if isinstance(found, VerdictReview):
        return found
    regime = market.regime(verdict.day) if market and market.covers(verdict.day) else Regime.UNKNOWN
    return _supplied(verdict, window, regime.value) or found


def _supplied(verdict: Verdict, window: int, regime: str) -> VerdictReview | Unscored | None:
    """None if no review came with the verdict."""
    returns, hits, moves = verdict.returns, verdict.hits, verdict.moves
    if returns is None or hits is None or moves is None:
        return None
    key = f"{window}d"
    if key not in returns or key not in hits:
        return Unscored.NOT_YET
    return VerdictReview(regime, returns[key], hits[key], moves.get(key))


def _from_prices(verdict: Verdict, window: int, market: Market | None) -> VerdictReview | Unscored:
    if market is None:
        return Unscored.NO_PRICES
    change = market.return_over(verdict.day, window)
    if isinstance(change, Unscored):
        return change
    band = market.flat_band(verdict.day, window)
    hit = _hit(verdict.verdict, change, band)
    return VerdictReview(market.regime(verdict.day).value, change, hit, _move(change, band))


def _move(change: float, band: float) -> PriceMove:
    if abs(change) <= band:
        return PriceMove.FLAT
    return PriceMove.UP if change > 0 else PriceMove.DOWN


def _hit(verdict: str, change: float, band: float) -> bool:
    if verdict == HOLD:
        return abs(change) < band
    return change > 0 if verdict in BULLISH else change < 0
