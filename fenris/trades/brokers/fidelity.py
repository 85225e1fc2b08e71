"""This module repairs the rows of Fidelity's exports whose cells are under the wrong headings."""

import re

NO_DESCRIPTION = "no description"

_CURRENCY = re.compile("[A-Z]{3}")
_NOT_ZERO = re.compile("[1-9]")
_COINS_MOVED = re.compile(r"(?P<qty>[\d.]+) (?P<coin>[A-Z]+) (?P<way>deposited|withdrawn)")


def repaired(cells: dict[str, str]) -> dict[str, str]:
    # Some files head the cells currency, price, quantity with the quantity first.
    if _CURRENCY.fullmatch(cells.get("qty", "")):
        meant = {"qty": "currency", "currency": "price", "price": "qty"}
        cells = {meant.get(name, name): cell for name, cell in cells.items()}
    # A transfer of coins has no comma after the account's name, so each cell comes one early.
    if moved := _COINS_MOVED.fullmatch(cells.get("account", "")):
        kept = {name: cells[name] for name in ("at", "account_name") if name in cells}
        sign = "-" if moved["way"] == "withdrawn" else ""
        return kept | {"action": "transfer", "ticker": moved["coin"], "qty": sign + moved["qty"]}
    return _of_a_plan(cells)


def _of_a_plan(cells: dict[str, str]) -> dict[str, str]:
    """A row of a 401(k) names its fund only in words, and has no price. Its units are under
    either heading, and its amount is above zero for a purchase."""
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
