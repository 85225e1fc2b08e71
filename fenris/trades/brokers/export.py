"""This module reads a broker's export as fills. A fill that can't be read refuses the file, since
every later sale would be paired with the wrong purchase."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from fenris.core.problems import BadInput, FenrisError, Problem
from fenris.core.text import word
from fenris.tables.files import table_text
from fenris.trades.brokers import amounts, statements
from fenris.trades.brokers.amounts import Rates, Values, lacking
from fenris.trades.brokers.layouts import Layout, Other
from fenris.trades.brokers.options import option_name
from fenris.trades.brokers.rows import ExportRow, ExportSection, is_activity, layout_of, sections
from fenris.trades.brokers.values import BOOKED_LATER, Read, read_values, unknown_zone
from fenris.trades.rules.fills import MOVES, OPTION, Fill, FillEffect

# A split that is booked as of an earlier day follows that day's trades, which have no time.
AFTER_THE_TRADES = timedelta(seconds=1)

# An event names the shares that it moves last: "OLD(US…) Merged 1 for 2 (NEW, NEW INC, US…)".
_SHARES_IN_EVENT = re.compile(r"\((?P<ticker>[^(),]+?)(?:\.OLD)?, .*?(?P<isin>\w*)\)$")
_FORWARD_SPLIT = re.compile(r"(?i)\((?P<isin>\w+)\) split (?P<new>\d+) for (?P<old>[1-9]\d*) ")
_CUSIP = re.compile(r"CUSIP: (\w{9})\b")
_DELIVERY = re.compile(r"\b(A|Ex|AEx|MEx)\b")


class Export(NamedTuple):
    path: Path
    layout: str
    fills: list[Fill]  # oldest first
    cash_rows: int
    left_out: list[Problem]
    notices: tuple[str, ...] = ()


class _LeftOut(Exception):
    """The row is named with this reason, and the rest of the file still counts."""


def read_export(path: Path) -> Export:
    try:
        text, notices = table_text(path, lambda sheet: bool(layout_of(sheet)))
        layout = layout_of(text)
        found = list(sections(text, layout))
        if not any(is_activity(section.grid) for section in found):
            remedy = f"give the {layout.name} in English, just as it was downloaded"
            raise BadInput(f"no table of trades was found in it; {remedy}")
        fills, left_out = _ExportReader(path, layout, found).read()
        fills = statements.with_prior_holdings(_oldest_first(fills, layout), found)
    except BadInput as error:
        raise FenrisError(str(error.within(path))) from error
    fills = statements.with_written_options(statements.with_instruments(fills, found), layout)
    rows = [row for section in found for row in section.rows]
    left_out += _rows_to_name(path, rows)
    cash_rows = sum(row.means in (Other.CASH, Other.PAYOUT) for row in rows)
    return Export(path, layout.name, fills, cash_rows, sorted(left_out), notices)


def _rows_to_name(path: Path, rows: Sequence[ExportRow]) -> Iterator[Problem]:
    zones = set()
    for row in rows:
        if row.means is Other.NOT_SHARES:
            what = " ".join(row.cells[name] for name in ("ticker", "asset") if name in row.cells)
            cause = f"only shares, funds and options on them are paired, and not {what or 'this'}"
            yield Problem(str(path), row.line, cause)
        elif row.means is Other.CUT_SHORT:
            cause = "this row is cut short, so it is not paired"
            yield Problem(str(path), row.line, f"{cause}; if it is a fill, export the file again")
        elif (
            isinstance(row.means, FillEffect) and (zone := unknown_zone(row)) and zone not in zones
        ):
            zones.add(zone)
            cause = f"{zone} does not name one time zone, so its times are kept as written"
            yield Problem(str(path), row.line, f"{cause}; export the file in another zone")


def _oldest_first(fills: Sequence[Fill], layout: Layout) -> list[Fill]:
    """Fills of one moment keep their order, which a file that starts with the newest reverses."""
    is_reversed = layout.newest_first
    is_by_time = layout.newest_first or not layout.section
    if fills and is_by_time and fills[0].at.date() != fills[-1].at.date():
        is_reversed = fills[0].at > fills[-1].at
    return sorted(reversed(fills) if is_reversed else fills, key=lambda fill: fill.at)


class _ExportReader:
    """A reader turns the rows of one export into fills."""

    def __init__(self, path: Path, layout: Layout, found: Sequence[ExportSection]) -> None:
        self._path, self._layout = path, layout
        self._reads = [read for section in found for read in read_values(layout, section)]
        self._rates = Rates(self._reads)
        self._base_currency = statements.base_currency(found)
        in_name = layout.account_in_name and re.search(layout.account_in_name, word(path.stem))
        self._account_in_name = in_name[1] if in_name else None
        self._payouts: dict[object, Fraction] = defaultdict(Fraction)
        self._days_of_mergers = set()
        for read in self._reads:
            if read.row.means is Other.PAYOUT:
                self._payouts[_ticker(read.values), read.values["at"]] += read.values["cash"] or 0
            elif read.row.means is FillEffect.EXCHANGE:
                self._days_of_mergers.add(read.values["at"])

    def read(self) -> tuple[list[Fill], list[Problem]]:
        fills, left_out = [], []
        for read, lots in self._with_closed_lots():
            try:
                fills.append(statements.with_closed_lots(self._fill(read), lots))
            except _LeftOut as reason:
                left_out.append(Problem(str(self._path), read.row.line, str(reason)))
            except BadInput as error:
                raise BadInput(str(error), read.row.line) from error
        return fills, left_out

    def _with_closed_lots(self) -> list[tuple[Read, list[Read]]]:
        found: list[tuple[Read, list[Read]]] = []
        for read in self._reads:
            if isinstance(read.row.means, FillEffect):
                found.append((read, []))
            elif read.row.means is Other.CLOSED_LOT and found:
                above, lots = found[-1]
                if _ticker(above.values) == _ticker(read.values):
                    lots.append(read)
        return found

    def _fill(self, read: Read) -> Fill:
        fill = self._unpriced(read)
        if fill.effect is FillEffect.EXCHANGE and (fill.ticker, fill.at) in self._payouts:
            return fill._replace(effect=FillEffect.MOVE)  # it was paid in both cash and shares
        if fill.effect in MOVES:
            return _move(fill, read)
        fill = amounts.priced(fill, read, self._layout, self._rates)
        if not amounts.adds_up(fill, read, self._layout):
            raise _LeftOut(
                f"{fill.ticker}: its amount is not quantity × price, so it is not paired"
            )
        fill = _with_stated_pnl(fill, read.values)
        if fill.effect is not FillEffect.END or fill.realized is not None:
            return fill
        if not fill.cash and (payout := self._payouts.pop((fill.ticker, fill.at), None)):
            fill = fill._replace(cash=payout)
        # Only an option can end for nothing, and a takeover may have paid in shares too.
        is_for_cash = fill.cash and fill.at not in self._days_of_mergers
        return fill if fill.multiplier or is_for_cash else fill._replace(effect=FillEffect.MOVE)

    def _unpriced(self, read: Read) -> Fill:
        values, layout = read.values, self._layout
        at, qty, ticker = values["at"] or values["day"], values["qty"], _ticker(values)
        if not ticker:
            raise _LeftOut("it names no ticker, so it is not paired")
        if at is None or qty is None:
            raise lacking("date" if at is None else "quantity")
        if not qty:
            raise _LeftOut(f"{ticker}: its quantity is 0, so it is not paired")
        is_sale = layout.sells and re.search(layout.sells, values["action"] or "", re.IGNORECASE)
        is_option = OPTION.fullmatch(ticker) or "OPT" in (values["asset"] or "").upper()
        currency = values["currency"] or self._base_currency
        return Fill(
            broker=layout.broker,
            ticker=ticker,
            currency=currency and currency.upper(),
            at=at,
            effect=FillEffect(read.row.means),
            qty=-abs(qty) if is_sale else qty,
            account=self._account(read),
            layout=layout.name,
            place=f"{self._path}:{read.row.line}",
            isin=None if is_option else _isin(values),
            contract_id=values["contract_id"],
            multiplier=amounts.USUAL_MULTIPLIER if is_option else None,
            is_delivery=bool(_DELIVERY.search(f"{values['code']};{values['notes']}")),
        )

    def _account(self, read: Read) -> str | None:
        """Return the end of the account's number, or its whole name where it has no number."""
        values = read.values
        stated = values["account"] or values["account_name"]
        if stated and " " in stated and not stated[-1].isdigit():
            return str(stated)
        account = stated or read.section.account or self._account_in_name
        return account and account[-self._layout.account_digits :]


def _ticker(values: Values) -> str:
    if named := values["option"] or values["ticker"] or values["isin"]:
        return str(named).upper()
    in_event = _SHARES_IN_EVENT.search(values["description"] or "")
    ticker = in_event["ticker"].upper() if in_event else ""
    return option_name(ticker) or ticker


def _isin(values: Values) -> str | None:
    description = values["description"] or ""
    in_event, cusip = _SHARES_IN_EVENT.search(description), _CUSIP.search(description)
    if values["isin"]:
        return str(values["isin"]).upper()
    if in_event and statements.ISIN.fullmatch(in_event["isin"]):
        return in_event["isin"]
    return cusip[1] if cusip else None


def _move(fill: Fill, read: Read) -> Fill:
    if fill.effect in (FillEffect.SPLIT, FillEffect.EXCHANGE) and read.values["price"]:
        fill = fill._replace(quote=abs(read.values["price"]))
    if fill.effect is not FillEffect.SPLIT:
        return fill
    if BOOKED_LATER.match(read.row.cells.get("at", "")):
        fill = fill._replace(at=fill.at + AFTER_THE_TRADES)
    split = _FORWARD_SPLIT.search(read.values["description"] or "")
    if split and split["isin"] == fill.isin and int(split["new"]) > int(split["old"]):
        gained = Fraction(int(split["new"]), int(split["old"])) - 1
        is_one_leg = fill.qty > 0
        return fill._replace(held_before=round(fill.qty / gained, 4)) if is_one_leg else fill
    return fill


def _with_stated_pnl(fill: Fill, values: Values) -> Fill:
    realized, basis = values["realized"], values["basis"]
    if fill.effect is FillEffect.CLOSE and values["gain"] is not None:
        return fill._replace(gain=values["gain"], gain_currency=values["currency_gain"])
    if fill.effect is FillEffect.OPEN and not realized:
        return fill
    # A zero alone may only fill the column. An assigned option's is real.
    if realized or (realized is not None and (basis or (fill.is_delivery and not fill.price))):
        return fill._replace(realized=realized)
    if basis and fill.effect is FillEffect.CLOSE and fill.cash is not None:
        return fill._replace(realized=fill.cash + (abs(basis) if fill.qty > 0 else -abs(basis)))
    return fill
