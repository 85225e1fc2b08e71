"""A broker's fills, and the trades and problems that come of pairing them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum, auto
from fractions import Fraction
from typing import NamedTuple

from fenris.core.text import slug
from fenris.trades.rules.trade import Trade

PLACES = 6  # the decimal places of an amount that is shared between trades
ID_DIGITS = 10
# Every broker's name for an option is respelt as in "ACME 2026-04-17 55 CALL".
OPTION = re.compile(r"(?P<underlying>\S+) (?P<terms>(?P<expiry>[-\d]{10}) [\d.]+ (?:CALL|PUT))")
# An unnamed account becomes "not 1234" once an export of account 1234 turns out to lack its fill.
NOT_ACCOUNT = "not "


class FillEffect(StrEnum):
    """What the broker says that a fill does to a position."""

    OPEN = auto()  # or closes one on the other side, since some brokers call a cover a buy
    CLOSE = auto()
    FLIP = auto()  # closes one, and opens the other side with the rest
    END = auto()  # closes either side with no order: an expiry, an assignment, a takeover for cash
    SPLIT = auto()  # the same holding becomes more shares, as by a stock dividend too
    EXCHANGE = auto()  # one leg of a reverse split, a merger or a change of name
    TRANSFER = auto()  # shares enter or leave the account
    MOVE = auto()  # shares come or go in a way that is not understood
    CANCEL = auto()


ORDERS = frozenset({FillEffect.OPEN, FillEffect.CLOSE, FillEffect.FLIP})
MOVES = frozenset({FillEffect.SPLIT, FillEffect.EXCHANGE, FillEffect.TRANSFER, FillEffect.MOVE})


class ClosedLot(NamedTuple):
    """A purchase that, by the broker's account, a sale closed."""

    opened: date
    qty: Fraction  # above zero
    pnl: Fraction


class Fill(NamedTuple):
    """One row of an export that changes a position: an executed order, a split or the like."""

    broker: str
    ticker: str
    currency: str | None
    at: datetime  # in the zone that the export states, or else in UTC
    effect: FillEffect
    qty: Fraction  # shares or contracts; below zero for a sale
    price: Fraction = Fraction(0)  # zero unless it is an order
    fees: Fraction | None = Fraction(0)  # None if one could not be converted to `currency`
    cash: Fraction | None = Fraction(0)  # what the account got, after fees; None if not known
    account: str | None = None
    layout: str | None = None
    place: str | None = None  # its file and line; None for a fill of an earlier import
    isin: str | None = None  # or the CUSIP, at a broker that gives only that
    contract_id: str | None = None
    multiplier: Fraction | None = None  # the shares that one option stands for
    held_before: Fraction | None = None  # the position just before it, where the export shows that
    realized: Fraction | None = None  # the broker's P&L of the lots that it closed, after all fees
    closed_lots: tuple[ClosedLot, ...] = ()
    gain: Fraction | None = None  # the broker's P&L against the average cost, before any fee
    gain_currency: str | None = None
    is_delivery: bool = False  # by an option, whose premium the broker then counts as cost
    quote: Fraction | None = None  # the price of a share after a split, where its row has one

    @property
    def signature(self) -> str:
        """A text that is the same in every export of the fill. It has no seconds, since a
        spreadsheet drops them."""
        parts = self.broker, self.ticker, self.currency, f"{self.at:%F %R}", self.qty, self.price
        return " ".join(map(str, parts))


class UnpairedCause(StrEnum):
    NOTHING_TO_CLOSE = auto()
    SHARES_MOVED = auto()
    RATIO_UNKNOWN = auto()
    SHARES_LEFT = auto()
    SHARES_ARRIVED = auto()
    COST_UNKNOWN = auto()
    FEE_UNKNOWN = auto()
    CURRENCIES_DIFFER = auto()
    ACCOUNT_UNKNOWN = auto()
    NOTHING_TO_CANCEL = auto()
    LAYOUTS_DIFFER = auto()
    INCOMPLETE = auto()


class Unpaired(NamedTuple):
    """A quantity of a fill that gives no trade with a known P&L, and the reason."""

    fill: Fill
    qty: Fraction
    cause: UnpairedCause


class TradePart(NamedTuple):
    """As much of an opening fill as one closing fill closed, or as is still open."""

    trade: Trade
    opening: Fill | None  # None if no export has it, and the broker's P&L stands alone
    closing: Fill | None
    follows: str | None  # the id of the part before it
    was_moved_in_the_files: bool = False

    @property
    def fills(self) -> list[Fill]:
        return [fill for fill in (self.opening, self.closing) if fill]

    @property
    def is_in_the_files(self) -> bool:
        return self.was_moved_in_the_files or any(fill.place for fill in self.fills)


def with_ids(fills: Iterable[Fill]) -> dict[str, Fill]:
    """Give each fill its id. Equal fills are numbered, so stored fills must keep their order."""
    seen: Counter[str] = Counter()
    named = {}
    for fill in fills:
        signature = fill.signature
        seen[signature] += 1
        digest = hashlib.sha256(f"{signature} {seen[signature]}".encode()).hexdigest()
        named[f"{slug(fill.ticker) or 'trade'}-{digest[:ID_DIGITS]}"] = fill
    return named


def underlying(ticker: str) -> str:
    """Return the ticker of an option's shares, or any other ticker as it is."""
    option = OPTION.fullmatch(ticker)
    return option["underlying"] if option else ticker


def named_account(fill: Fill) -> str | None:
    return None if (fill.account or "").startswith(NOT_ACCOUNT) else fill.account


def excluded_accounts(fill: Fill) -> list[str]:
    """Return the accounts that a fill of an unnamed account is known not to be in."""
    if fill.account is None or named_account(fill):
        return []
    return fill.account.removeprefix(NOT_ACCOUNT).split("|")
