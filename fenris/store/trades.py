"""The table of trades."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from fenris.formats import cells, currencies
from fenris.formats.columns import Column, Near
from fenris.formats.numbers import parse_decimal
from fenris.formats.tables import Table
from fenris.rules.recs.value import Influence, Side, Trade, pnl
from fenris.values.problems import BadInput
from fenris.values.text import quoted, word

SIDES = {"buy": Side.BUY, "long": Side.BUY, "sell": Side.SELL, "short": Side.SELL}
ENTRY_DATES = ("entry_date", "entered_at", "opened_at", "open_date", "date_opened")
EXIT_DATES = ("exit_date", "exited_at", "closed_at", "close_date", "date_closed")
ENTRY_TIMES = ("entry_time", "open_time", "time_opened")
EXIT_TIMES = ("exit_time", "close_time", "time_closed")
_RESULT = Near(
    sure=("realized_p_l", "realised_p_l", "realised_pnl", "realized_profit", "realised_profit"),
    likely=(
        *("net_pnl", "net_p_l", "net_profit", "pnl_after_fees", "p_l_after_fees"),
        *("pnl", "p_l", "profit_loss", "profit", "gain_loss"),
    ),
    unsure=("result", "gain", "realized", "realised"),
    rival="exit_price",
)
_ID = Near(("trade_id", "trade_no", "trade_number"))
_NUMBER_THEM = (
    "add one that numbers the trades. A trade is one row, with its side, qty, entry_price and "
    "exit_price, or its realized_pnl"
)
_REC = Near(("rec_id", "rec", "related_rec", "recommendation_id", "related_recommendation_id"))
_ENTRY = Near(("open_price",), unsure=("entry", "buy_price", "price"), rival="realized_pnl")
_EXIT = Near(unsure=("exit", "sell_price", "close_price"), rival="realized_pnl")
_FEE = re.compile(r"(?:fee|commission|(?<![a-z])(?:comm|charge|brokerage)|stamp_duty)s?(?![a-z])")
# A heading with one of these words speaks of fees without being an amount of them.
_NOT_A_FEE = re.compile(
    r"(?<![a-z])(?:after|before|net|gross|incl\w*|excl\w*|ex|less|plus|with|without|pnl|p_l|profit"
    r"|price|cost|proceeds|rate|pct|percent\w*|bps|per|type|currency|ccy|asset|coin|notes?|plan|tier"
    r"|id|cum|cumulative|running|ytd|free)(?![a-z])"
)
_INFLUENCES = cells.one_of({kind.value: kind for kind in Influence})
PRICES_AND_FEES = ("entry_price", "exit_price", "fees")
AMOUNTS = (*PRICES_AND_FEES, "realized_pnl")


class Money(NamedTuple):
    amount: Fraction
    currency: str | None


class TypedMoney(Decimal):
    """An amount from a command or a form."""

    currency: str | None


def parse_money(text: str) -> TypedMoney:
    money = TypedMoney(parse_decimal(text))
    money.currency = currencies.split(text)[1]
    return money


def _money(cell: Any, hints: cells.Hints) -> Money:
    return Money(cells.amount(cell, hints), currencies.split(cell)[1])


def _is_fee(heading: str) -> bool:
    key = word(heading)
    return "%" not in heading and bool(_FEE.search(key)) and not _NOT_A_FEE.search(key)


def _all_fees(cell: Any, hints: cells.Hints) -> Money:
    """Add up a row's fee columns, each as a cost. A lone fee keeps its sign, for `_fees`."""
    if not isinstance(cell, list):
        return _money(cell, hints)
    parts = [_money(part, hints) for part in cell]
    currency = currencies.shared_by(part.currency for part in parts if part.amount)
    return Money(sum((abs(part.amount) for part in parts), Fraction(0)), currency)


TRADE_COLUMNS = (
    Column("id", required=True, near=_ID, if_missing=_NUMBER_THEM),
    Column("ticker", near=Near(("symbol",))),
    Column("related_rec_id", near=_REC),
    Column("rec_influence_kind", _INFLUENCES, near=Near(("influence", "rec_influence"))),
    Column("side", cells.one_of(SIDES), near=Near(("direction", "buy_sell", "long_short"))),
    Column("qty", cells.amount, aliases=("quantity",), near=Near(("shares", "units"))),
    Column("entry_price", _money, near=_ENTRY, is_money=True),
    Column("exit_price", _money, near=_EXIT, is_money=True),
    Column("fees", _all_fees, is_money=True, is_part=_is_fee),
    Column("fee_currency", aliases=("fees_currency", "commission_currency", "fee_ccy")),
    Column("realized_pnl", _money, near=_RESULT, is_money=True),
    Column("currency", aliases=("ccy", "currency_code"), is_detail=True),
    Column("entry_at", cells.time, aliases=ENTRY_DATES, clocks=ENTRY_TIMES, is_detail=True),
    Column("exit_at", cells.time, aliases=EXIT_DATES, clocks=EXIT_TIMES, is_detail=True),
)


def parse_currency(text: str) -> str:
    if not currencies.named_by(text.strip()) and not re.fullmatch(r"[A-Za-z]{3,5}", text.strip()):
        raise BadInput(f"{quoted(text)} is not a currency; write its code, like USD")
    return _code(text.strip())


def _code(text: str) -> str:
    return currencies.named_by(text) or text.upper()


def trades(table: Table) -> tuple[Trade, ...]:
    rows = table.by("id")
    heading = word(table.heading_of("realized_pnl") or "")
    is_unsure = "exit_price" in table.header and not heading.startswith(("realized", "realised"))
    is_unsure &= not table.is_mapped("realized_pnl")
    found = []
    for id_, row in rows.items():
        try:
            found.append(_trade(_with_final_result(row, heading) if is_unsure else row))
        except BadInput as error:
            table.reject(table.line_of[id_], str(error))
    return tuple(found)


def _with_final_result(row: Mapping[str, Any], heading: str) -> Mapping[str, Any]:
    """Beside prices, a plain `P&L` is not always a trade's result. With no exit it is the gain so
    far, and where it is just the move in price, the fees are yet to be taken off."""
    stated, entry, exit_price = row["realized_pnl"], row["entry_price"], row["exit_price"]
    if stated is None or entry is None:
        return row
    if row["exit_at"] is None and (exit_price is None or not exit_price.amount):
        is_worthless = exit_price is not None and not exit_price.currency
        return row if is_worthless else {**row, "realized_pnl": None}
    if None in (row["side"], row["qty"], exit_price) or "net" in heading or "fees" in heading:
        return row
    move = pnl(row["side"], row["qty"], entry.amount, exit_price.amount, Fraction(0))
    is_gross = round(move, 2) == round(float(stated.amount), 2)
    return {**row, "realized_pnl": None} if is_gross and row["fees"] else row


def _trade(cells_read: Mapping[str, Any]) -> Trade:
    _refuse_blank_exit(cells_read)
    stated = cells_read["currency"] and _code(cells_read["currency"])
    currency = _currency(cells_read, stated)
    row = {**cells_read, **{name: cells_read[name].amount for name in AMOUNTS if cells_read[name]}}
    row["fees"] = _fees(row)
    return Trade(
        id=row["id"],
        ticker=row["ticker"],
        rec_id=row["related_rec_id"],
        influence=row["rec_influence_kind"],
        pnl=result(row),
        currency=stated and currency,
        side=row["side"],
        qty=row["qty"],
        entry_price=row["entry_price"],
        entry_at=row["entry_at"],
        exit_price=row["exit_price"],
        exit_at=row["exit_at"],
        fees=row["fees"],
        written_in=None if stated else currency,
    )


def _currency(row: Mapping[str, Any], stated: str | None) -> str | None:
    """That of its P&L. If that is given, the prices may be in another."""
    counted = ["realized_pnl"] if row["realized_pnl"] else PRICES_AND_FEES
    named = [stated, *(row[name].currency for name in counted if row[name])]
    if "fees" in counted and row["fee_currency"] and row["fees"] and row["fees"].amount:
        named.append(_code(row["fee_currency"]))
    return currencies.shared_by(named)


def _refuse_blank_exit(row: Mapping[str, Any]) -> None:
    """Taken for a price, a formula's nothing would make an open trade a total loss."""
    exit_price = row["exit_price"]
    is_formatted_zero = exit_price and exit_price.currency and not exit_price.amount
    if is_formatted_zero and not row["realized_pnl"] and not row["exit_at"]:
        remedy = "empty it if the trade is open, or write 0 if it ended worthless"
        raise BadInput(f"exit_price is a spreadsheet's zero, like $ -; {remedy}")


def _fees(row: Mapping[str, Any]) -> Fraction | None:
    """People write a cost with either sign. It is a rebate only where the row's own P&L shows
    that, as an imported one's does. While a trade is open, nothing has to be decided."""
    fees: Fraction | None = row["fees"]
    if fees is None or fees >= 0 or (row["exit_price"] is None and row["realized_pnl"] is None):
        return fees
    priced = [row[name] for name in ("side", "qty", "entry_price", "exit_price")]
    if row["realized_pnl"] is None or None in priced:
        return -fees
    side, qty, entry, exit_price = priced
    is_rebate = row["realized_pnl"] > pnl(side, qty, entry, exit_price, Fraction(0))
    return fees if is_rebate else -fees


def result(row: Mapping[str, Any]) -> float | None:
    """A trade's P&L; None while it is open."""
    if row["realized_pnl"] is not None:
        return float(row["realized_pnl"])
    if row["exit_price"] is None:
        return None
    if missing := [name for name in ("side", "qty", "entry_price") if row[name] is None]:
        raise BadInput(f"an exit_price but no {' or '.join(missing)}; add it, or give realized_pnl")
    if row["qty"] < 0:
        raise BadInput("qty is below zero; write it as positive, with the side `sell`")
    fees = row["fees"] or Fraction(0)
    return pnl(row["side"], row["qty"], row["entry_price"], row["exit_price"], fees)
