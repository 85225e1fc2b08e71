"""Fidelity's export of an account's history, some of whose rows need repair."""

import re

from fenris.trades.brokers.layout import EMPTY, FILLED, MONEY_MARKET, Layout, NonFill, when
from fenris.trades.rules.fills import FillEffect

NO_DESCRIPTION = "no description"

_CURRENCY = re.compile("[A-Z]{3}")
_NOT_ZERO = re.compile("[1-9]")
_COINS_MOVED = re.compile(r"(?P<qty>[\d.]+) (?P<coin>[A-Z]+) (?P<way>deposited|withdrawn)")


def _repaired(cells: dict[str, str]) -> dict[str, str]:
    """Return the row with each cell under the heading that it belongs to."""
    # Some files head the cells currency, price, quantity with the quantity first.
    if _CURRENCY.fullmatch(cells.get("qty", "")):
        meant = {"qty": "currency", "currency": "price", "price": "qty"}
        cells = {meant.get(name, name): cell for name, cell in cells.items()}
    # A transfer of coins has no comma after the account's name, so each cell comes one early.
    if moved := _COINS_MOVED.fullmatch(cells.get("account", "")):
        kept = {name: cells[name] for name in ("at", "account_name") if name in cells}
        sign = "-" if moved["way"] == "withdrawn" else ""
        return kept | {"action": "transfer", "ticker": moved["coin"], "qty": sign + moved["qty"]}
    return _repaired_plan_row(cells)


def _repaired_plan_row(cells: dict[str, str]) -> dict[str, str]:
    """Give a row of a 401(k) plan a ticker and a signed quantity.

    Such a row names its fund only in words, and has no price. Its units are under either heading,
    and its amount is above zero for a purchase."""
    fund = cells.get("description", NO_DESCRIPTION)
    figures = [cells[name] for name in ("qty", "price") if name in cells]
    if "ticker" in cells or fund.lower() == NO_DESCRIPTION or len(figures) != 1:
        return cells
    if not _NOT_ZERO.search(figures[0]) or "cash" not in cells:
        return cells
    is_sale = figures[0].startswith("-") or cells["cash"].startswith("-")
    units = ("-" if is_sale else "") + figures[0].removeprefix("-")
    kept = {name: cell for name, cell in cells.items() if name != "price"}
    return kept | {"ticker": fund, "qty": units, "plan_units": units}


LAYOUT = Layout(
    name="Fidelity",
    broker="Fidelity",
    heading="(^|_)run_date(_|$)",
    columns={
        "action": ["action"],
        "account": ["account_number"],
        "account_name": ["account"],
        "ticker": ["symbol"],
        "description": ["description", "security_description"],
        "currency": ["currency"],
        "at": ["run_date"],
        "qty": ["quantity"],
        "price": ["price"],
        "cash": ["amount"],
    },
    meanings=(
        when(NonFill.CASH, ticker=MONEY_MARKET),
        when(NonFill.CASH, action=r"core account|^reinvestment (cash|fdic)\b"),
        when(NonFill.NOT_SHARES, option=EMPTY, ticker="^-"),
        when(FillEffect.CLOSE, plan_units="^-"),
        when(FillEffect.OPEN, plan_units=FILLED),
        when(NonFill.CASH, qty="^-?[0.]*$", action="^(?!you |reinvestment|(buy|sell) cancel)."),
        when(FillEffect.CANCEL, action="^(buy|sell) cancel"),
        when(FillEffect.OPEN, action="^you sold (short|opening)"),
        when(FillEffect.CLOSE, action="^you (sold|bought ((short|to) cover|closing))"),
        when(FillEffect.OPEN, action="^(you bought|reinvestment)"),
        when(FillEffect.END, option=FILLED, action="^(expired|assigned|exercised)"),
        when(FillEffect.END, action="^merger mer payout", qty="^-", cash="^[^-]*[1-9]"),
        when(FillEffect.EXCHANGE, option=FILLED, action="^distribution"),
        when(FillEffect.TRANSFER, action="^distribution spinoff"),
        when(FillEffect.EXCHANGE, action="^(merger|reverse split|(distribution )?name.* change)"),
        when(FillEffect.SPLIT, action="^(stock split|distribution)", qty="^[^-]"),
        when(FillEffect.TRANSFER, action="^(transfer|journaled|conversion shares deposited)"),
    ),
    sells="^you sold",
    fees="^(commission|fees)$",
    currency="USD",
    newest_first=True,
    month_first=True,
    account_in_name=r"^history_for_account_([a-z]?\d{5,})(?:_|$)",
    repair=_repaired,
)
