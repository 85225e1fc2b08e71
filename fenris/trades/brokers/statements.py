"""This module reads what an export says of its fills outside their own rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from fenris.core.numbers import parse_amount
from fenris.core.problems import BadInput
from fenris.core.text import word
from fenris.trades.brokers.layouts import Layout, Other
from fenris.trades.brokers.options import option_name
from fenris.trades.brokers.rows import ExportSection
from fenris.trades.brokers.values import Read
from fenris.trades.rules.fills import OPTION, ClosedLot, Fill, FillEffect

ISIN = re.compile(r"[A-Z]{2}[A-Z\d]{9}\d")


def base_currency(sections: Sequence[ExportSection]) -> str | None:
    rows = (row.cells for section in sections for row in section.rows)
    return next((r.get("value") for r in rows if word(r.get("field", "")) == "base_currency"), None)


def with_instruments(fills: Sequence[Fill], sections: Sequence[ExportSection]) -> list[Fill]:
    """Give each fill the ISIN and contract id that a statement's table of instruments has."""
    listed: dict[str, set[tuple[str | None, str]]] = defaultdict(set)
    for row in (row for section in sections for row in section.rows):
        if row.means is Other.SUMMARY and "contract_id" in row.cells:
            isin = row.cells.get("isin", "")
            ids = isin if ISIN.fullmatch(isin) else None, row.cells["contract_id"]
            for symbol in row.cells.get("ticker", "").upper().split(", "):  # with earlier ones
                listed[option_name(symbol) or symbol].add(ids)
            if ids[0]:
                listed[ids[0]].add(ids)
    found = []
    for fill in fills:
        fitting = listed.get(fill.isin or fill.ticker, set())
        if fill.contract_id or len(fitting) != 1:
            found.append(fill)
        else:
            [(its_isin, contract_id)] = fitting
            found.append(fill._replace(isin=its_isin, contract_id=contract_id))
    return found


def with_prior_holdings(fills: Sequence[Fill], sections: Sequence[ExportSection]) -> list[Fill]:
    """Give the first fill of each ticker the shares that were held when the statement starts.
    The fills are given oldest first."""
    prior = dict(_prior_holdings(sections))
    found = []
    for fill in fills:
        held = prior.pop((fill.account, fill.ticker), None)
        is_new_leg = fill.effect in (FillEffect.SPLIT, FillEffect.EXCHANGE) and not fill.held_before
        found.append(fill._replace(held_before=held) if held and not is_new_leg else fill)
    return found


def _prior_holdings(sections: Sequence[ExportSection]) -> Iterator[tuple[object, Fraction]]:
    for section in sections:
        for row in section.rows:
            if {"prior_qty", "ticker"} <= row.cells.keys():
                ticker = row.cells.get("option", row.cells["ticker"].upper())
                try:
                    yield (section.account, ticker), parse_amount(row.cells["prior_qty"])
                except BadInput as error:
                    raise BadInput(f"prior quantity: {error}", row.line) from error


def with_closed_lots(fill: Fill, lots: Sequence[Read]) -> Fill:
    """Give a sale the lots that are listed under it, if they are complete."""
    closed = []
    for lot in lots:
        values = lot.values
        # A statement dates a lot by its purchase, and a Flex query by its sale.
        opened = values["at"] if "row_type" in lot.row.cells else values["opened"]
        if opened and values["qty"] and values["realized"] is not None:
            closed.append(ClosedLot(opened.date(), abs(values["qty"]), values["realized"]))
    if sum(lot.qty for lot in closed) != abs(fill.qty):
        return fill
    return fill._replace(closed_lots=tuple(closed))


def with_written_options(fills: Sequence[Fill], layout: Layout) -> list[Fill]:
    """Where a layout never says that a sale opens, take it so for an option whose whole life is
    in the export: it has expired, and as many were bought back or ended as were sold."""
    if not fills or not layout.amounts_in_base:
        return list(fills)
    last_day = f"{max(fill.at for fill in fills):%F}"
    held: dict[object, Fraction] = defaultdict(Fraction)
    for fill in fills:
        held[fill.account, fill.ticker] += fill.qty

    def is_whole(fill: Fill) -> bool:
        option = OPTION.fullmatch(fill.ticker)
        return bool(option and option["expiry"] <= last_day and not held[fill.account, fill.ticker])

    return [
        fill._replace(effect=FillEffect.OPEN)
        if fill.effect is FillEffect.CLOSE and is_whole(fill)
        else fill
        for fill in fills
    ]
