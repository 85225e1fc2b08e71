"""This module works out a fill's price, fees and cash from the figures in its row."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from fenris.core.problems import BadInput
from fenris.trades.brokers.layouts import Layout
from fenris.trades.brokers.values import Read
from fenris.trades.rules.fills import PLACES, Fill, FillEffect

CENT = Fraction(1, 100)
SLACK = Fraction(2, 100)  # of an amount, for charges that have no column
USUAL_MULTIPLIER = Fraction(100)
MINOR_UNITS = {("GBP", "GBX"): 100}

Values = Mapping[str, Any]


class Rates:
    """This class holds the exchange rates to the account's currency that an export's rows state."""

    def __init__(self, reads: list[Read]) -> None:
        rated = [read.values for read in reads if read.values["rate_to_base"]]
        self._rates = {(each["currency"], _day(each)): each["rate_to_base"] for each in rated}
        self._bases = {each["currency"] for each in rated if each["rate_to_base"] == 1}

    def of(self, currency: str, values: Values) -> Fraction | None:
        """Return what one unit of a currency is worth in the currency of this row."""
        if rate := values["price_rate"]:
            priced_in = values["price_currency"]
            units = 1 if currency == priced_in else MINOR_UNITS.get((currency, priced_in))
            return Fraction(units) / rate if units else None
        own, other = values["rate_to_base"], self._rates.get((currency, _day(values)))
        # A commission that is not in the trade's currency is in the account's.
        if other is None and own != 1 and self._bases <= {currency}:
            other = 1
        return Fraction(other) / own if own and other else None


def _day(values: Values) -> object:
    at = values["at"] or values["day"]
    return at and at.date()


def lacking(what: str) -> BadInput:
    return BadInput(f"this fill has no {what}; export the file again with that column filled")


def priced(fill: Fill, read: Read, layout: Layout, rates: Rates) -> Fill:
    """The amount that the broker booked counts, since the price that it shows is rounded."""
    values = read.values
    price, amount = values["price"], values["cash"]
    fill = fill._replace(fees=_fees(fill, read, layout, rates))
    if fill.effect is FillEffect.END:
        return _ended(fill, values)
    if layout.amounts_in_base and amount is not None and values["gross"]:
        return _in_the_currency_of_its_price(fill, values)
    if fill.multiplier:
        fill = fill._replace(multiplier=_multiplier(fill, values))
    units = fill.qty * (fill.multiplier or 1)
    is_foreign = (values["price_currency"] or fill.currency) != fill.currency
    if amount is None:
        if price is None or is_foreign:
            raise lacking("amount" if is_foreign else "price")
        cash = None if fill.fees is None else -units * price - fill.fees
        return fill._replace(price=price, cash=cash)
    # A sale of a nearly worthless option can cost more than it brings.
    is_paid = fill.qty > 0 or (fill.multiplier and amount < 0 and fill.fees)
    cash = -abs(amount) if is_paid else abs(amount)
    if price is None or is_foreign:
        price = round(-(cash + (fill.fees or 0)) / units, PLACES)
    return fill._replace(price=price, cash=cash)


def adds_up(fill: Fill, read: Read, layout: Layout) -> bool:
    """Say whether the amount is the quantity times the price. A bond's is not, since it is priced
    in percent."""
    if fill.effect in (FillEffect.CANCEL, FillEffect.END) or fill.multiplier:
        return True
    booked = None if layout.amounts_in_base else _gross(read.values)
    if booked is None and fill.cash is not None:
        booked = abs(fill.cash + (fill.fees or 0))
    if booked is None:
        return True
    rounding = CENT * (1 + abs(fill.qty))
    return abs(abs(fill.qty) * fill.price - booked) <= rounding + SLACK * booked


def _gross(values: Values) -> Fraction | None:
    gross = values["proceeds"] if values["gross"] is None else values["gross"]
    return None if gross is None else Fraction(abs(gross))


def _fees(fill: Fill, read: Read, layout: Layout, rates: Rates) -> Fraction | None:
    """Return the sum of all fee columns, or None if the export has no rate for one of them."""
    total = Fraction(0)
    for name in read.section.fees:
        if fee := read.values[name]:
            charged_in = (read.values[f"currency_{name}"] or "").upper()
            is_own = charged_in in ("", fill.currency)
            rate = 1 if is_own else rates.of(charged_in, read.values)
            if rate is None:
                return None
            total += fee if is_own else round(fee * rate, PLACES)
    return total * layout.fee_sign


def _ended(fill: Fill, values: Values) -> Fill:
    """An expiry brings no cash, but a takeover or an option that is settled in cash does."""
    if values["cash"] is not None:
        return fill._replace(cash=values["cash"])
    return fill._replace(cash=(values["proceeds"] or 0) - (fill.fees or Fraction(0)))


def _multiplier(fill: Fill, values: Values) -> Fraction:
    if values["multiplier"] or not values["price"]:
        return Fraction(abs(values["multiplier"] or USUAL_MULTIPLIER))
    for_one_share = abs(fill.qty * values["price"])
    if gross := _gross(values):
        return Fraction(max(1, round(gross / for_one_share)))
    # The amount may include fees that have no column, so it shows only the order of size.
    booked = abs((values["cash"] or 0) + (fill.fees or 0))
    if booked < abs(fill.qty):
        return USUAL_MULTIPLIER
    return Fraction(10 ** max(0, round(math.log10(booked / for_one_share))))


def _in_the_currency_of_its_price(fill: Fill, values: Values) -> Fill:
    """Convert a row whose amounts are in the account's currency, at the rate that they imply, so
    that it pairs with the fills of the broker's other layouts."""
    if fill.multiplier:
        fill = fill._replace(multiplier=abs(values["multiplier"] or USUAL_MULTIPLIER))
    units = fill.qty * (fill.multiplier or 1)
    price, priced_in = values["price"] or Fraction(0), values["price_currency"]
    gross = abs(values["gross"]) if units < 0 else -abs(values["gross"])
    cash = values["cash"] if values["gross"] == gross else -values["cash"]
    fees = gross - cash  # with the taxes that have no column
    if price and priced_in and priced_in != fill.currency:
        fees = round(fees * -units * price / gross, PLACES)
        cash = -units * price - fees
        return fill._replace(currency=priced_in, price=price, fees=fees, cash=cash)
    is_foreign = not priced_in and abs(units * price + gross) > CENT * (1 + abs(units))
    if is_foreign or not price:
        price = round(-gross / units, PLACES)
    return fill._replace(price=price, fees=fees, cash=cash)
