"""These rules say which position a fill belongs to: one security in one account."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from fenris.trades.rules.fills import (
    Fill,
    Unpaired,
    UnpairedCause,
    excluded_accounts,
    named_account,
)

Security = tuple[str | None, ...]


class PositionKey(NamedTuple):
    security: Security  # which includes the broker
    account: str | None


def position_keys(fills: Mapping[str, Fill]) -> dict[str, PositionKey]:
    """Return each fill's position, by the fill's id. The fills are given oldest first.

    A fill that names no account belongs to the only account that can hold it, if there is one."""
    securities = _securities(fills)
    accounts: dict[Security, set[str]] = defaultdict(set)
    for id_, fill in fills.items():
        if account := named_account(fill):
            accounts[securities[id_]].add(account)
    keys = {}
    for id_, fill in fills.items():
        account = named_account(fill)
        if account is None:
            possible = accounts[securities[id_]].difference(excluded_accounts(fill))
            account = possible.pop() if len(possible) == 1 else None
        keys[id_] = PositionKey(securities[id_], account)
    return keys


def _securities(fills: Mapping[str, Fill]) -> dict[str, Security]:
    """A fill with no ISIN or contract id takes that of the next fill with its ticker and currency,
    or else of the last one."""
    found = _identified(fills)
    nearest: dict[Security, Security] = {}
    for id_ in found:
        nearest[_listing(fills[id_])] = found[id_]
    # Where a split gives the shares a new ISIN, earlier fills belong to the leg that leaves.
    for id_ in sorted(fills, key=lambda id_: (fills[id_].at, fills[id_].qty > 0), reverse=True):
        listing = _listing(fills[id_])
        if id_ in found:
            nearest[listing] = found[id_]
        else:
            found[id_] = nearest.get(listing, listing)
    return found


def _listing(fill: Fill) -> Security:
    return fill.broker, "ticker", fill.ticker, fill.currency


def _identified(fills: Mapping[str, Fill]) -> dict[str, Security]:
    """An ISIN is one security in each currency that it is listed in. Under one ticker it is a
    single listing, whichever currency paid for it."""
    contracts: dict[Security, str] = {
        (fill.broker, fill.isin, fill.currency): fill.contract_id
        for fill in fills.values()
        if fill.isin and fill.contract_id
    }
    first_currency: dict[Security, str | None] = {}
    found: dict[str, Security] = {}
    for id_, fill in fills.items():
        if contract := fill.contract_id or contracts.get((fill.broker, fill.isin, fill.currency)):
            found[id_] = fill.broker, "contract", contract
        elif fill.isin:
            listed = fill.broker, fill.isin, fill.ticker
            currency = first_currency.setdefault(listed, fill.currency)
            found[id_] = fill.broker, "isin", fill.isin, currency
    return found


def in_no_account(fills: Mapping[str, Fill], keys: Mapping[str, PositionKey]) -> Iterator[Unpaired]:
    """Name each security of these files whose unnamed shares could be in several accounts."""
    named = {key.security for key in keys.values() if key.account}
    unnamed: dict[Security, Fraction] = defaultdict(Fraction)
    latest = {}
    for id_, fill in fills.items():
        security, account = keys[id_]
        if fill.place:
            latest[security] = fill
        if account is None and fill.account is None and security in named:
            unnamed[security] += fill.qty
    for security, qty in unnamed.items():
        if qty and security in latest:
            yield Unpaired(latest[security], abs(qty), UnpairedCause.ACCOUNT_UNKNOWN)
