"""This table describes each broker's export: its headings, and what its rows mean."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from fenris.trades.brokers import fidelity
from fenris.trades.rules.fills import FillEffect


class Other(StrEnum):
    """These are the kinds of row that are no fill."""

    CASH = auto()  # a deposit, a dividend, interest, a fee or an exchange of currency
    PAYOUT = auto()  # the cash for what another row of that day takes away
    NOT_SHARES = auto()  # a future or a bond
    CLOSED_LOT = auto()  # a purchase that the sale above it closed
    SUMMARY = auto()  # it repeats other rows
    CUT_SHORT = auto()  # it ends before the cells that would say whether it is a fill


class ActionMeaning(NamedTuple):
    means: FillEffect | Other
    patterns: Mapping[str, str]  # by column; each must be found in its cell, in any case


def when(means: FillEffect | Other, **patterns: str) -> ActionMeaning:
    return ActionMeaning(means, patterns)


class Layout(NamedTuple):
    """Headings, and the lines that patterns look at, are spelled as `word` gives them."""

    name: str
    broker: str
    heading: str  # a pattern for the line of headings by which the layout is known
    columns: Mapping[str, Sequence[str]]  # for each of ours, the broker's headings
    meanings: Sequence[
        ActionMeaning
    ]  # the first that matches holds; `option` is filled for an option
    sells: str | None = None  # a pattern for actions that take shares away, whatever their sign
    fees: str = "(?!)"  # a pattern for their headings; `currency_` + one gives its currency
    fee_sign: int = 1
    currency: str | None = None  # where no column gives one
    newest_first: bool = False
    month_first: bool = False
    section: str | None = None  # a pattern for the headings of each table, where it has several
    marks: str | None = None  # a pattern for lines that only frame the tables
    levels: Sequence[str] = ()  # where fills are listed in several ways, the best one first
    account_line: str | None = None  # a pattern that finds the account of the tables below it
    account_in_name: str | None = None  # a pattern that finds it in the file's name
    account_digits: int = 4  # so many are enough to tell a user's accounts apart
    option_in: str = "ticker"  # the column that names an option's contract
    amounts_in_base: bool = False  # its amounts are in the account's currency, and its prices not
    repair: Callable[[dict[str, str]], dict[str, str]] | None = None


EMPTY, FILLED, NOT_ZERO = "^$", ".", "[1-9]"
MONEY_MARKET = "^[A-Z]{3}XX$"  # such a fund holds an account's cash, at $1 a share
IBKR = "Interactive Brokers"
IBKR_TABLES = (
    *("trades", "corporate_actions", "transfers"),
    *("deposits_withdrawals", "dividends", "withholding_tax", "interest", "fees"),
)
IBKR_SECTION = "^[a-z_]+_header_"
FLEX_SECTION = "(^|_)(tradeprice|currencyprimary|clientaccountid)(_|$)"
FLEX_MARKS = r"^([be]o[fa]_[a-z]+\d|[be]os_(?!sell)[a-z]{4}_)"
FLEX_COLUMNS = {
    "action": ["buy_sell"],
    "event": ["type"],
    "kind": ["transaction_type"],
    "level": ["level_of_detail"],
    "asset": ["asset_class"],
    "description": ["description"],
    "account": ["client_account_id"],
    "ticker": ["symbol"],
    "isin": ["isin"],
    "contract_id": ["conid"],
    "multiplier": ["multiplier"],
    "currency": ["currency_primary"],
    "rate_to_base": ["fx_rate_to_base"],
    "at": ["date_time"],
    "day": ["trade_date"],
    "qty": ["quantity"],
    "proceeds": ["proceeds"],
}
FLEX_NO_FILLS = (
    when(Other.SUMMARY, action=EMPTY, price=EMPTY, event=EMPTY),
    # The section of exercises and expirations repeats rows of the trades.
    when(Other.SUMMARY, action=EMPTY, kind="^(assignment|exercise|expiration|buy|sell|cash)"),
    when(Other.CASH, event=FILLED, qty="^0?$"),
    when(Other.CASH, asset="^cash$"),
    when(Other.CASH, asset=EMPTY, ticker=r"^[A-Z]{3}\.[A-Z]{3}$"),
    when(Other.NOT_SHARES, asset="^(?!stk|fund|opt|war|$)"),
)


def _ibkr_events(**row: str) -> tuple[ActionMeaning, ...]:
    """Return the meanings of corporate actions, for the rows that these patterns find."""
    return (
        when(FillEffect.END, **row, realized=NOT_ZERO, qty=FILLED),
        when(FillEffect.END, **row, description=r"merged\(.*\) for [a-z]{3} [\d.]+ per share"),
        when(FillEffect.EXCHANGE, **row, description=r"\) split 1 for "),
        when(FillEffect.SPLIT, **row, description=r"\) (split|stock dividend) "),
        when(FillEffect.EXCHANGE, **row, description=r"\) (merged\(.*\) with|cusip/isin change)"),
        when(FillEffect.TRANSFER, **row, description=r"\) spinoff "),
        when(FillEffect.MOVE, **row),
    )


IBKR_ORDERS = (
    when(FillEffect.CANCEL, code=r"\bca\b"),
    when(FillEffect.FLIP, code=r"\bc\b.*\bo\b"),
    when(FillEffect.CLOSE, code=r"\bc\b"),
    when(FillEffect.OPEN, code=r"\bo\b"),
    when(FillEffect.CLOSE, action="^sell"),
    when(FillEffect.CLOSE, qty="^-"),
    when(FillEffect.OPEN),
)

LAYOUTS = (
    Layout(
        name="Interactive Brokers transaction history",
        broker=IBKR,
        heading="^transaction_history_header_",
        section=IBKR_SECTION,
        columns={
            "row_type": ["header"],
            "action": ["transaction_type"],
            "description": ["description"],
            "account": ["account"],
            "ticker": ["symbol"],
            "price_currency": ["price_currency"],
            "multiplier": ["multiplier"],
            "at": ["date"],
            "qty": ["quantity"],
            "price": ["price"],
            "gross": ["gross_amount"],
            "cash": ["net_amount"],
            "field": ["field_name"],
            "value": ["field_value"],
        },
        meanings=(
            when(Other.SUMMARY, action=EMPTY),
            when(Other.CASH, action="^forex"),
            when(Other.CASH, qty="^-?[0.]*$"),
            when(Other.NOT_SHARES, option=EMPTY, ticker=r" \d\d/\d\d/\d\d"),
            when(Other.NOT_SHARES, option=EMPTY, description=r"^\S+ \d\d[a-z]{3}\d\d\b"),
            when(FillEffect.CANCEL, action=r"cancel|\(ca\.\)"),
            when(FillEffect.END, option=FILLED, price="^[0.]*$"),
            when(FillEffect.CLOSE, action="^(sell|assign|exercise)", qty="^-", price=FILLED),
            when(FillEffect.CLOSE, action="^sell"),
            when(FillEffect.OPEN, action="^(buy|assign|exercise)"),
            when(FillEffect.TRANSFER, action="transfer"),
            *_ibkr_events(),
        ),
        sells="^sell",
        fees="^commission$",
        fee_sign=-1,
        newest_first=True,
        amounts_in_base=True,
    ),
    Layout(
        name="Interactive Brokers activity statement",
        broker=IBKR,
        heading="^(statement|trades)_header_",
        section=IBKR_SECTION,
        columns={
            "action": IBKR_TABLES,
            "row_type": ["header"],
            "level": ["data_discriminator"],
            "asset": ["asset_category"],
            "code": ["code"],
            "description": ["description"],
            "account": ["account"],
            "ticker": ["symbol"],
            "isin": ["security_id"],
            "contract_id": ["conid"],
            "currency": ["currency"],
            "at": ["date_time"],
            "day": ["date"],
            "qty": ["quantity", "qty"],
            "prior_qty": ["prior_quantity"],
            "price": ["t_price"],
            "proceeds": ["proceeds"],
            "basis": ["basis"],
            "realized": ["realized_p_l"],
        },
        meanings=(
            when(Other.SUMMARY, row_type="^((sub)?total|notes)$"),
            when(Other.SUMMARY, action=EMPTY),
            when(Other.SUMMARY, asset="^total"),
            when(Other.SUMMARY, currency="^total"),
            when(Other.SUMMARY, description="^basis:"),
            when(Other.CASH, action="^(?!trades|corporate|transfers)"),
            when(Other.CASH, asset="^(forex|cash)"),
            when(Other.NOT_SHARES, asset="^(?!stocks|mutual funds|equity and index|warrants|$)"),
            when(FillEffect.TRANSFER, action="^transfers"),
            *_ibkr_events(action="^corporate"),
            *IBKR_ORDERS,
        ),
        fees="^comm(_fee|_tax)?$",
        fee_sign=-1,
        levels=("order", "trade"),
        account_line=r"^account_information_data_account_([a-z]*\d+)$",
    ),
    Layout(
        name="Interactive Brokers Flex query",
        broker=IBKR,
        heading="(^|_)tradeprice(_|$)",
        section=FLEX_SECTION,
        marks=FLEX_MARKS,
        columns={
            **FLEX_COLUMNS,
            "code": ["open_closeindicator", "open_close_indicator"],
            "notes": ["notes_codes"],
            "price": ["trade_price"],
            "gross": ["trade_money"],
            "basis": ["cost_basis"],
            "realized": ["fifo_pnl_realized"],
            "opened": ["open_date_time"],
            "currency_ibcommission": ["ibcommissioncurrency"],
        },
        meanings=(
            *FLEX_NO_FILLS,
            when(FillEffect.TRANSFER, action=EMPTY, event="^(acats|aton|fop|inter)"),
            when(FillEffect.SPLIT, action=EMPTY, event="^(fs|fi|sd)$"),
            when(FillEffect.EXCHANGE, action=EMPTY, event="^(rs|ic)$"),
            *_ibkr_events(action=EMPTY, price=EMPTY),
            when(FillEffect.CANCEL, action=r"\(ca\.\)"),
            *IBKR_ORDERS,
        ),
        sells="^sell",
        fees="^(ibcommission|taxes)$",
        fee_sign=-1,
        levels=("execution", "order"),
    ),
    Layout(
        name="Interactive Brokers trade confirmations",
        broker=IBKR,
        heading="^(?=.*currencyprimary)(?=.*buy_sell)(?=.*_price(_|$)).*_(commission|proceeds)(_|$)",
        section=FLEX_SECTION,
        marks=FLEX_MARKS,
        columns={
            **FLEX_COLUMNS,
            "code": ["code"],
            "price": ["price"],
            "gross": ["amount"],
            "currency_commission": ["commission_currency"],
        },
        meanings=(*FLEX_NO_FILLS, when(FillEffect.CANCEL, action=r"\(ca\.\)"), *IBKR_ORDERS),
        sells="^sell",
        fees="^(commission|tax|salestax|tradecharge|othertax)$",
        fee_sign=-1,
        levels=("execution", "order"),
    ),
    Layout(
        name="Schwab",
        broker="Schwab",
        heading="(^|_)fees_comm(_|$)",
        columns={
            "action": ["action"],
            "ticker": ["symbol"],
            "at": ["date"],
            "qty": ["quantity"],
            "price": ["price"],
            "cash": ["amount"],
        },
        meanings=(
            when(Other.CASH, ticker=MONEY_MARKET),
            when(Other.NOT_SHARES, option=EMPTY, action="to (open|close)$"),
            when(Other.PAYOUT, action="^cash merger", qty=EMPTY),
            when(Other.CASH, qty=EMPTY, action="^(?!buy|sell|cancel|reinvest shares)."),
            when(FillEffect.CANCEL, action="^cancel (buy|sell)"),
            when(FillEffect.OPEN, action="^(buy|reinvest shares|sell short|(buy|sell) to open)$"),
            when(FillEffect.CLOSE, action="^(sell|buy to cover|(buy|sell) to close)$"),
            when(FillEffect.END, option=FILLED, action="^(expired|assigned|exchange or exercise)"),
            when(FillEffect.END, action="^cash merger"),
            when(FillEffect.SPLIT, action="^stock (split|div)"),
            when(
                FillEffect.EXCHANGE, action="^(reverse split|stock merger|name change|conversion)"
            ),
            when(FillEffect.TRANSFER, action="transfer|^journal|^stock plan|^spin"),
        ),
        sells="^sell",
        fees="^fees_comm$",
        currency="USD",
        newest_first=True,
        month_first=True,
        account_line=r"^transactions_for_account_(?:.*_)?x*(\d{3,})_as_of_",
        account_in_name=r"(?:^|_)x+_?(\d{3,4})(?:_|$)",
        account_digits=3,  # its newer exports show no more
    ),
    Layout(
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
            when(Other.CASH, ticker=MONEY_MARKET),
            when(Other.CASH, action=r"core account|^reinvestment (cash|fdic)\b"),
            when(Other.NOT_SHARES, option=EMPTY, ticker="^-"),
            when(FillEffect.CLOSE, plan_units="^-"),
            when(FillEffect.OPEN, plan_units=FILLED),
            when(Other.CASH, qty="^-?[0.]*$", action="^(?!you |reinvestment|(buy|sell) cancel)."),
            when(FillEffect.CANCEL, action="^(buy|sell) cancel"),
            when(FillEffect.OPEN, action="^you sold (short|opening)"),
            when(FillEffect.CLOSE, action="^you (sold|bought ((short|to) cover|closing))"),
            when(FillEffect.OPEN, action="^(you bought|reinvestment)"),
            when(FillEffect.END, option=FILLED, action="^(expired|assigned|exercised)"),
            when(FillEffect.END, action="^merger mer payout", qty="^-", cash="^[^-]*[1-9]"),
            when(FillEffect.EXCHANGE, option=FILLED, action="^distribution"),
            when(FillEffect.TRANSFER, action="^distribution spinoff"),
            when(
                FillEffect.EXCHANGE, action="^(merger|reverse split|(distribution )?name.* change)"
            ),
            when(FillEffect.SPLIT, action="^(stock split|distribution)", qty="^[^-]"),
            when(FillEffect.TRANSFER, action="^(transfer|journaled|conversion shares deposited)"),
        ),
        sells="^you sold",
        fees="^(commission|fees)$",
        currency="USD",
        newest_first=True,
        month_first=True,
        account_in_name=r"^history_for_account_([a-z]?\d{5,})(?:_|$)",
        repair=fidelity.repaired,
    ),
    Layout(
        name="Robinhood",
        broker="Robinhood",
        heading="(^|_)trans_code(_|$)",
        columns={
            "action": ["trans_code"],
            "ticker": ["instrument"],
            "description": ["description"],
            "at": ["activity_date"],
            "qty": ["quantity"],
            "price": ["price"],
            "cash": ["amount"],
        },
        meanings=(
            when(Other.NOT_SHARES, option=EMPTY, action="^([bs]t[oc]|oexp|oasgn|oexcs|oca)$"),
            when(Other.PAYOUT, action="^(occ|mrgc)$", qty=EMPTY),
            when(FillEffect.CANCEL, action="^[bs]cxl$"),
            when(FillEffect.OPEN, action="^(buy|ss|[bs]to)$"),
            when(FillEffect.CLOSE, action="^(sell|bc|[bs]tc)$"),
            when(FillEffect.END, action="^(oexp|oasgn|oexcs)$"),
            when(FillEffect.SPLIT, action="^(spl|sdiv)$", qty=NOT_ZERO),
            when(FillEffect.EXCHANGE, action="^(spr|sxch|mrgs|oca)$", qty=NOT_ZERO),
            when(FillEffect.TRANSFER, action="^(acat[io]|rec|conv|itrf|soff)$", qty=NOT_ZERO),
        ),
        sells="^(sell|ss|st[oc]|acato)$",
        currency="USD",
        newest_first=True,
        month_first=True,
        option_in="description",
    ),
    Layout(
        name="Trading 212",
        broker="Trading 212",
        heading="(^|_)no_of_shares(_|$)",
        columns={
            "action": ["action"],
            "ticker": ["ticker"],
            "isin": ["isin"],
            "currency": ["currency_total", "currency_gross_total"],
            "price_currency": ["currency_price_share"],
            "price_rate": ["exchange_rate"],
            "at": ["time", "time_utc"],
            "qty": ["no_of_shares"],
            "price": ["price_share"],
            "cash": ["total", "gross_total"],
            "gain": ["result"],
            "currency_gain": ["currency_result"],
        },
        meanings=(
            when(Other.CASH, action="^dividend"),
            when(FillEffect.OPEN, action=r"\bbuy$"),
            when(FillEffect.CLOSE, action=r"\bsell$"),
            when(FillEffect.SPLIT, action="split|stock dividend", qty=NOT_ZERO),
            when(FillEffect.TRANSFER, action="^(transfer|spin|.*distribution)", qty=NOT_ZERO),
        ),
        sells=r"\b(sell|close|out)$",
        fees="^(?!withholding|deposit|currency_(?!conversion_fee)).*(fee|tax|levy|duty)$",
    ),
)
