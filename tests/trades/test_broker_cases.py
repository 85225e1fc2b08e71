"""These tests import generated exports. No account or trade in them is real."""

import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime

import pytest

from fenris.trades.importing import import_trades
from fenris.trades.section import TradesSection
from fenris.trades.store import fills as fills_file

T212 = (
    "Action,Time,ISIN,Ticker,No. of shares,Price / share,Currency (Price / share),Exchange rate,"
    "Result,Currency (Result),Total,Currency (Total),Finra fee,Currency (Finra fee),"
    "Spanish transaction tax,Currency (Spanish transaction tax)\n"
)
SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
ROBINHOOD = "Activity Date,Instrument,Description,Trans Code,Quantity,Price,Amount\n"
FIDELITY = (
    "\n\nRun Date,Account,Account Number,Action,Symbol,Description,Type,Price ($),Quantity,"
    "Commission ($),Fees ($),Accrued Interest ($),Amount ($),Settlement Date\n"
)
FLEX = (
    "ClientAccountID,CurrencyPrimary,AssetClass,Symbol,Conid,DateTime,Buy/Sell,Quantity,TradePrice,"
    "IBCommission,IBCommissionCurrency,Open/CloseIndicator,FXRateToBase,CostBasis,FifoPnlRealized\n"
)
STATEMENT = (
    "Statement,Header,Field Name,Field Value\nAccount Information,Header,Field Name,Field Value\n"
    "Account Information,Data,Account,U0000003\n"
    "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,"
    "Proceeds,Comm/Fee,Basis,Realized P/L,Realized P/L %,Code\n"
)
STOCK, OPTION = "Trades,Data,Order,Stocks,USD,", "Trades,Data,Order,Equity and Index Options,USD,"
LOT = "Trades,Data,ClosedLot,Stocks,USD,"
EVENTS = (
    "Corporate Actions,Header,Asset Category,Currency,Date/Time,Description,Quantity,Proceeds,"
    "Realized P/L\nCorporate Actions,Data,Stocks,USD,"
)
PRIOR = "Mark-to-Market Performance Summary,Header,Asset Category,Symbol,Prior Quantity\n"
HISTORY = (
    "Statement,Header,Field Name,Field Value\nSummary,Header,Field Name,Field Value\n"
    "Summary,Data,Base Currency,USD\nTransaction History,Header,Date,Account,Description,"
    "Transaction Type,Symbol,Quantity,Price,Price Currency,Gross Amount ,Commission,Net Amount\n"
)
PAST = "Transaction History,Data,"
CALL, PUT = "ACME 2026-04-17 55 CALL", "ACME 2026-04-17 50 PUT"

# Each export, and the ticker, quantity and P&L of its trades. None of these has a row to look at.
CASES = {
    "one ticker of two companies": (
        f"""{T212}Market buy,2026-02-03 09:10:11,ES0000000011,SOL,100,4,EUR,1,,,400,EUR,,,,
        Market buy,2026-03-04 10:20:21,FR0000000022,SOL,5,90,EUR,1,,,450,EUR,,,,
        Market sell,2026-05-06 11:30:31,FR0000000022,SOL,5,86,EUR,1,-20,EUR,430,EUR,,,,""",
        [("SOL", 5, -20), ("SOL", 100, None)],
    ),
    "one security under two tickers": (
        f"""{FLEX}U1,EUR,STK,KRN,3003,20260105;040000,BUY,10,100,-3,EUR,O,,1003,0
        U1,EUR,STK,KRNd,3003,20260302;041000,BUY,10,180,-3,EUR,O,,1803,0
        U1,EUR,STK,KRNd,3003,20260601;050000,SELL,-10,150,-3,EUR,C,,-1003,494""",
        [("KRN", 10, 494), ("KRND", 10, None)],
    ),
    "a statement's table of instruments": (
        f"""{STATEMENT}{STOCK}OLD,"2026-02-02, 10:00:00",10,60,-600,-1,,,,O
        {STOCK}NEW,"2026-04-07, 10:00:00",-10,70,700,-1,,,,C
        Financial Instrument Information,Header,Asset Category,Symbol,Conid,Security ID
        Financial Instrument Information,Data,Stocks,"OLD, NEW",77,US0000000077""",
        [("OLD", 10, 98)],
    ),
    "accounts in one column": (
        """Run Date,Account,Action,Symbol,Quantity,Price,Amount
        09/14/2022,ROTH IRA 200000002, YOU SOLD, ACME,-10,70,700
        06/06/2022,ROTH IRA 200000002, YOU BOUGHT, ACME,10,80,-800
        01/10/2022,INDIVIDUAL X10000001, YOU BOUGHT, ACME,10,30,-300""",
        [("ACME", 10, -100), ("ACME", 10, None)],
    ),
    "older shares that the broker's cost shows": (
        f"""{STATEMENT}{STOCK}ACME,"2026-02-02, 10:00:00",20,60,-1200,-1,1201,0,0,O
        {STOCK}ACME,"2026-04-07, 10:00:00",-20,55,1100,-1,-400.2,698.8,174,C""",
        [("ACME", 20, 698.8), ("ACME", 20, None)],
    ),
    "older shares that the prior quantity shows": (
        f"""{STATEMENT}{STOCK}ACME,"2026-02-02, 10:00:00",20,60,-1200,0,1200,0,0,O
        {STOCK}ACME,"2026-04-07, 10:00:00",-110,55,6050,0,-2600,3450,0,C
        {PRIOR}Mark-to-Market Performance Summary,Data,Stocks,ACME,100""",
        [("ACME", 10, -50), ("ACME", 10, None), ("ACME", 100, 3500)],
    ),
    "a stated cost with no stated P&L": (
        f"{FLEX}U1,USD,STK,ACME,1,20260601;100000,SELL,-10,150,-1,USD,C,,-1000,",
        [("ACME", 10, 499)],
    ),
    "a closed lot that no export has": (
        f"""{STATEMENT}{STOCK}PINE,"2026-03-03, 10:05:00",-30,50,1500,-1,-901,598,,C
        {LOT}PINE,2024-08-12,30,30.033333,,,901,598,,LT""",
        [("PINE", 30, 598)],
    ),
    "a closed lot that is not the oldest": (
        f"""{STATEMENT}{STOCK}PINE,"2026-01-05, 10:00:00",30,20,-600,0,600,0,,O
        {STOCK}PINE,"2026-02-05, 10:00:00",10,40,-400,0,400,0,,O
        {STOCK}PINE,"2026-03-03, 10:05:00",-10,50,500,0,-400,100,,C
        {LOT}PINE,2026-02-05,10,40,,,400,100,,ST""",
        [("PINE", 10, 100), ("PINE", 30, None)],
    ),
    "a split": (
        f"""{SCHWAB}06/12/2026,Sell,CHIP,,40,$30.00,$0.04,$1199.96
        06/08/2026 as of 06/05/2026,Stock Split,CHIP,,30,$27.00,,
        02/02/2026,Buy,CHIP,,10,$100.00,,-$1000.00""",
        [("CHIP", 40, 199.96)],
    ),
    "a purchase on the last day before a split": (
        f"""{SCHWAB}06/12/2026,Sell,CHIP,,40,$30.00,,$1200.00
        06/08/2026 as of 06/05/2026,Stock Split,CHIP,,60,$27.00,,
        06/05/2026,Buy,CHIP,,10,$110.00,,-$1100.00
        02/02/2026,Buy,CHIP,,10,$100.00,,-$1000.00""",
        [("CHIP", 40, 200), ("CHIP", 40, None)],
    ),
    "a split in two rows": (
        f"""{ROBINHOOD}7/25/2026,CHIP,Chip,Sell,74,$10.00,$740.00
        7/18/2026,CHIP,Chip,SPL,66.5,,
        7/15/2026,CHIP,Chip,SPL,3.8,,
        7/15/2026,CHIP,Chip,Buy,0.2,$100.00,($20.00)
        7/1/2026,CHIP,Chip,Buy,3.5,$100.00,($350.00)""",
        [("CHIP", 4, 20), ("CHIP", 70, 350)],
    ),
    "a split whose stated ratio shows older shares": (
        f"""{STATEMENT}{STOCK}DUNE,"2026-02-02, 10:00:00",10,100,-1000,0,,,,O
        {EVENTS}2026-03-16,"DUNE(US0000000004) Split 4 for 1 (DUNE, D, US0000000004)",60,0,0""",
        [("DUNE", 40, None)],
    ),
    "a reverse split whose old shares have only a CUSIP": (
        f"""{SCHWAB}06/12/2026,Sell,CHIP,,2,$30.00,,$60.00
        06/08/2026,Reverse Split,CHIP,,2,,,
        06/08/2026,Reverse Split,000000101,,-20,,,
        02/02/2026,Buy,CHIP,,20,$5.00,,-$100.00""",
        [("CHIP", 2, -40)],
    ),
    "a merger, with a short call": (
        f"""{ROBINHOOD}4/17/2026,ACME,Option Expiration for ACME 4/17/2026 Call $55.00,OEXP,1,,
        4/1/2026,ACME,Acme,Sell,100,$12.00,"$1,200.00"
        3/9/2026,ACME,ACME 4/17/2026 Call $55.00,OCA,1S,,
        3/9/2026,SHEL,SHEL 4/17/2026 Call $55.00,OCA,1,,
        3/9/2026,ACME,Acme,SXCH,100,,
        3/9/2026,SHEL,Shell company,SXCH,100S,,
        3/3/2026,SHEL,SHEL 4/17/2026 Call $55.00,STO,1,$0.50,$49.95
        3/2/2026,SHEL,Shell company,Buy,100,$10.00,"($1,000.00)" """,
        [("ACME", 100, 200), (CALL, 100, 49.95)],
    ),
    "a takeover for cash": (
        f"""{SCHWAB}03/02/2026,Cash Merger,ACME,,,,,$1000.00
        03/02/2026,Cash Merger Adj,ACME,,-100,,,
        02/02/2026,Buy,ACME,,100,$8.00,,-$800.00""",
        [("ACME", 100, 200)],
    ),
    "a stock dividend": (
        f"""{T212}Market buy,2026-01-12 15:00:00,US0000000122,CUPR,10,80,USD,1,,,800,USD,,,,
        Scrip stock dividends,2026-03-02 12:00:00,US0000000122,CUPR,0.07,0,USD,,,,0,USD,,,,
        Market sell,2026-06-15 16:00:00,US0000000122,CUPR,10,95,USD,1,155.56,USD,950,USD,,,,""",
        [("CUPR", 0.07, None), ("CUPR", 10, 155.56)],
    ),
    "a journal from cash to margin": (
        f"""{SCHWAB}04/02/2026,Sell,ACME,,10,$9.00,,$90.00
        03/02/2026,Journal,ACME,,10,,,
        03/02/2026,Journal,ACME,,-10,,,
        02/02/2026,Buy,ACME,,10,$8.00,,-$80.00""",
        [("ACME", 10, 10)],
    ),
    "a transfer between two accounts": (
        f"""{FIDELITY}04/02/2026,Roth,X2222,YOU SOLD,ACME,A,Cash,9,-4,,,,36,
        03/03/2026,Roth,X2222,TRANSFERRED FROM,ACME,A,Shares,,4,,,,34,
        03/02/2026,Joint,X1111,TRANSFERRED TO,ACME,A,Shares,,-4,,,,-34,
        02/02/2026,Joint,X1111,YOU BOUGHT,ACME,A,Cash,8,10,,,,-80,""",
        [("ACME", 4, 4), ("ACME", 6, None)],
    ),
    "options at Robinhood": (
        f"""{ROBINHOOD}3/12/2026,ACME,ACME 4/17/2026 Call $55.00,STC,2,$3.10,$619.90
        3/4/2026,ACME,ACME 4/17/2026 Put $50.00,BTO,1,$0.01,($1.04)
        3/3/2026,ACME,ACME 4/17/2026 Call $55.00,BTO,2,$1.80,($360.06)""",
        [(PUT, 100, None), (CALL, 200, 259.84)],
    ),
    "an assignment at Schwab": (
        f"""{SCHWAB}05/01/2026,Sell,ACME,,100,$51.00,,$5100.00
        04/20/2026 as of 04/17/2026,Buy,ACME,,100,$50.00,,-$5000.00
        04/20/2026 as of 04/17/2026,Assigned,ACME 04/17/2026 50.00 P,,1,,,
        03/03/2026,Sell to Open,ACME 04/17/2026 50.00 P,,1,$2.00,$0.65,$199.35""",
        [("ACME", 100, 100), (PUT, 100, 199.35)],
    ),
    "an expiry and an exercise at Fidelity": (
        f"""{FIDELITY}04/20/2026,Own,X1,EXPIRED PUT, -ACME260417P50,P,Cash,,1,,,,0.00,
        04/20/2026,Own,X1,EXERCISED CALL, -ACME260417C55,C,Cash,,-1,,,,0.00,
        04/20/2026,Own,X1,YOU BOUGHT EXERCISED CALLS,ACME,A,Cash,55,100,,,,-5500,
        03/04/2026,Own,X1,YOU SOLD OPENING TRANSACTION, -ACME260417P50,P,Cash,1,-1,0.65,0.02,,99.33,
        03/03/2026,Own,X1,YOU BOUGHT OPENING TRANSACTION, -ACME260417C55,C,Cash,2,1,,,,-200,""",
        [("ACME", 100, None), (PUT, 100, 99.33), (CALL, 100, -200)],
    ),
    "a premium that the broker counts in the shares' cost": (
        f"""{STATEMENT}{OPTION}ACME 17APR26 50 P,"2026-03-03, 10:00:00",-1,2,200,0,-200,0,,O
        {OPTION}ACME 17APR26 50 P,"2026-04-17, 16:20:00",1,0,0,0,200,0,,A;C
        {STOCK}ACME,"2026-04-17, 16:20:00",100,50,-5000,0,4800,0,,A;O
        {STOCK}ACME,"2026-05-01, 10:00:00",-100,51,5100,0,-4800,300,,C""",
        [("ACME", 100, 300), (PUT, 100, 0)],
    ),
    "an option on ten shares": (
        f"""{STATEMENT}{OPTION}ACME 17APR26 55 C,"2026-03-03, 10:00:00",1,2,-20,-1,,,,O
        {OPTION}ACME 17APR26 55 C,"2026-03-04, 10:00:00",-1,3,30,-1,,,,C""",
        [(CALL, 10, 8)],
    ),
    "two cash currencies": (
        f"""{T212}Market buy,2026-04-01 15:00:00,US0000000088,VOLT,10,20,USD,1,,,200,USD,,,,
        Market sell,2026-06-01 16:00:00,US0000000088,VOLT,10,25,USD,1.25,40,GBP,200,GBP,,,,""",
        [("VOLT", 10, 40)],
    ),
    "every fee column, and one in the price's currency": (
        f"""{T212}Market buy,2026-04-01 15:00:00,US0000000088,VOLT,10,20,USD,2,,,103,EUR,,,3,EUR
        Market sell,2026-06-01 16:00:00,US0000000088,VOLT,10,30,USD,2,50,EUR,149,EUR,2,USD,,""",
        [("VOLT", 10, 46)],
    ),
    "a commission at the export's rate": (
        f"""{FLEX}U1,USD,STK,ACME,1,20260302;100000,BUY,10,100,-4,EUR,O,0.8,,
        U1,USD,STK,ACME,1,20260309;100000,SELL,-10,110,-1,USD,C,0.9,,""",
        [("ACME", 10, 94)],
    ),
    "a transaction history": (
        f"""{HISTORY}{PAST}2026-07-21,U***11111,ACME CORP,Sell,ACME,-12.0,45.0,USD,540.0,-1.0,539.0
        {PAST}2026-02-17,U***11111,ACME CORP,Buy,ACME,12.0,40.0,USD,-480.0,-1.0,-481.0
        {PAST}2026-01-06,U***11111,Wire received,Deposit,-,-,-,-,900.0,-,900.0""",
        [("ACME", 12, 58)],
    ),
    "a transaction history in another currency, with a written option": (
        f"""{HISTORY}{PAST}2026-07-21,U***1,K,Sell,KRAN,-10,50,EUR,1000,-2,998
        {PAST}2026-04-17,U***1,P,Buy,ACME  260417P00050000,1,-,USD,0,-,0
        {PAST}2026-03-03,U***1,P,Sell,ACME  260417P00050000,-1,2,USD,200,-1,199
        {PAST}2026-02-17,U***1,K,Buy,KRAN,10,40,EUR,-500,-1.25,-502.5""",
        [(PUT, 100, 199), ("KRAN", 10, 97)],
    ),
    "trade confirmations": (
        """ClientAccountID,CurrencyPrimary,AssetClass,Symbol,Date/Time,Buy/Sell,Quantity,Price,\
Proceeds,Commission,BrokerExecutionCommission,Tax,Code
        U0000006,USD,STK,ACME,20260603;093500,BUY,100,5,-500,-0.75,-0.75,-0.25,O
        U0000006,USD,STK,ACME,20260603;101200,SELL,-100,5.4,540,-1,-1,0,C""",
        [("ACME", 100, 38)],
    ),
    "a 401(k)": (
        f"""{FIDELITY}05/15/2026,CO 401K,10001,Exchange Out,,BROAD INDEX,,-2,,,,,-450,,
        04/30/2026,CO 401K,10001,Change in Market Value,,BROAD INDEX,,0,,,,,12,,
        04/15/2026,CO 401K,10001,Contributions,,BROAD INDEX,,2.6,,,,,500,,
        03/13/2026,CO 401K,10001,Contributions,,BROAD INDEX,,,2.5,,,,500,,""",
        [("BROAD INDEX", 0.5, None), ("BROAD INDEX", 2, 50), ("BROAD INDEX", 2.6, None)],
    ),
    "Fidelity's small print": (
        f"""{FIDELITY}03/09/2026,Individual,X10000001,YOU SOLD,ACME,A,Cash,12,"-5","","","",60,
        03/02/2026,Individual,X10000001,YOU BOUGHT,ACME,A,Cash,10,5,"","","","-50",

        "This download is a convenience copy of your activity, and is not meant for filing your"
        "taxes. Please rely on your monthly statement, which is the record of the account."
        "1234567.4.0"

        Date downloaded 03/11/2026 8:15 pm""",
        [("ACME", 5, 10)],
    ),
}

# Each export, its trades, and words of the problem that it must name.
AMBIGUOUS = {
    "a commission with no rate": (
        f"""{FLEX}U1,USD,STK,ACME,1,20260302;100000,BUY,10,100,-4,EUR,O,,,
        U1,USD,STK,ACME,1,20260309;100000,SELL,-10,110,-1,USD,C,,,""",
        [("ACME", 10, None)],
        "a fee is in another currency",
    ),
    "two cash currencies with no result": (
        f"""{T212}Market buy,2026-04-01 15:00:00,US0000000088,VOLT,10,20,USD,1,,,200,USD,,,,
        Market sell,2026-06-01 16:00:00,US0000000088,VOLT,10,25,USD,1.25,,,200,GBP,,,,""",
        [("VOLT", 10, None)],
        "different currencies",
    ),
    "two reverse splits on one day": (
        f"""{SCHWAB}06/12/2026,Sell,CHIP,,1,$30.00,,$30.00
        06/08/2026,Reverse Split,CHIP,,1,,,
        06/08/2026,Reverse Split,000000101,,-10,,,
        06/08/2026,Reverse Split,DUNE,,3,,,
        06/08/2026,Reverse Split,000000202,,-60,,,
        02/02/2026,Buy,CHIP,,10,$5.00,,-$50.00""",
        [("CHIP", 10, None)],
        "the cost can't be carried over",
    ),
    "a takeover for cash and shares": (
        f"""{FIDELITY}03/02/2026,Own,X1,MERGER MER FROM 000000101,BOLT,B,Shares,,5,,,,60,
        03/02/2026,Own,X1,MERGER MER PAYOUT,ACME,A,Cash,,-10,,,,30,
        02/02/2026,Own,X1,YOU BOUGHT,ACME,A,Cash,8,10,,,,-80,""",
        [("ACME", 10, None)],
        "the cost can't be carried over",
    ),
    "shares from another broker": (
        f"""{SCHWAB}04/02/2026,Sell,ACME,,15,$9.00,,$135.00
        03/02/2026,Security Transfer,ACME,,5,,,
        02/02/2026,Buy,ACME,,10,$8.00,,-$80.00""",
        [("ACME", 10, 10)],
        "5 ACME sold that came without a trade",
    ),
    "a zone that has several meanings": (
        f"{FLEX}U1,USD,STK,ACME,1,2026-03-16;10:00:00 CST,BUY,10,100,-1,USD,O,,,",
        [("ACME", 10, None)],
        "CST does not name one time zone",
    ),
}


@pytest.fixture(autouse=True)
def after_every_fill(space):
    space.now = datetime(2027, 1, 2, tzinfo=UTC)


def saved(space, text, name="export.csv"):
    return space.write(f"in/{name}", re.sub(r"(?m)^ {8}| $", "", text) + "\n")


def run(space, *paths):
    return " ".join(space.run("trade", "import", *paths).stdout.split())


def results(space):
    trades = [(t["ticker"], t["qty"], t["pnl"]) for t in space.json("trade", "list")]
    return sorted(trades, key=lambda trade: (*trade[:2], trade[2] is None))


@pytest.mark.parametrize("name", CASES)
def test_an_export_gives_its_right_trades_once(space, name):
    text, expected = CASES[name]
    path = saved(space, text)
    assert "to look at" not in run(space, path)
    assert results(space) == expected
    assert f"0 new trades, {len(expected)} already there" in run(space, path)
    assert import_trades(space.workspace(), space.report()[TradesSection], [path]).undo is None


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_what_is_ambiguous_gets_no_figure_and_is_named(space, name):
    text, expected, problem = AMBIGUOUS[name]
    assert problem in run(space, saved(space, text))
    assert results(space) == expected


def test_an_unknown_pnl_is_settled_by_hand_or_by_a_fuller_export(space):
    text = AMBIGUOUS["a commission with no rate"][0]
    run(space, saved(space, text))
    [trade] = space.json("trade", "list")
    assert "P&L unknown" in space.run("trade", "list").stdout
    space.run("trade", "close", trade["id"], "--pnl", 95)
    run(space, saved(space, text))
    assert [(t["pnl"], t["exit_at"]) for t in space.json("trade", "list")] == [
        (95, trade["exit_at"])
    ]
    run(space, saved(space, CASES["a commission at the export's rate"][0]))
    run(space, saved(space, text))
    assert results(space) == [("ACME", 10, 94)]


def test_a_stated_zone_is_used(space):
    text = f"""{FLEX}U1,USD,STK,ACME,1,2026-03-02;22:00:00 EST,BUY,10,100,-1,USD,O,,,
        U1,USD,STK,ACME,1,2026-03-20;10:00:00 EDT,SELL,-10,110,-1,USD,C,,,"""
    run(space, saved(space, text))
    run(space, saved(space, re.sub(" E.T", "", text)))
    [trade] = space.json("trade", "list")
    assert (trade["entry_at"], trade["exit_at"]) == ("2026-03-03T03:00:00Z", "2026-03-20T14:00:00Z")


ROUND_TRIP = "05/10/2026,Sell,ACME,X,10,$110.00,,$1100.00\n05/01/2026,Buy,ACME,X,10,$100.00,,-$1000"
FIDELITY_TRIP = """Run Date,Action,Symbol,Quantity,Price,Amount
05/10/2026,YOU SOLD,ACME,-10,110,1100\n05/01/2026,YOU BOUGHT,ACME,10,100,-1000"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("{}.csv", '"Transactions  for account ...{} as of 05/20/2026 09:00:00 ET"\n' + SCHWAB),
        ("Roth_XXX{}_Transactions_20261220-090000.csv", SCHWAB),
        ("History_for_Account_Z00000{} (2).csv", FIDELITY_TRIP),
    ],
)
def test_equal_fills_of_two_accounts_both_count(space, name, text):
    text += ROUND_TRIP if SCHWAB in text else ""
    for account in ("001", "777", "001"):
        run(space, saved(space, text.format(account), name.format(account)))
    assert results(space) == [("ACME", 10, 100)] * 2


def test_an_unnamed_purchase_is_not_given_to_an_account_whose_export_lacks_it(space):
    run(space, saved(space, f"{SCHWAB}05/05/2026,Buy,ACME,X,10,$10.00,,-$100.00"))
    earlier = "05/20/2026,Sell,ACME,X,5,$110.00,,$550.00\n05/09/2026,Buy,ACME,X,5,$90.00,,-$450\n"
    other = "04/01/2026,Buy,BOLT,X,1,$1.00,,-$1.00"
    run(space, saved(space, SCHWAB + earlier + other, "Roth_XXX777.csv"))
    assert results(space) == [("ACME", 5, 100), ("ACME", 10, None), ("BOLT", 1, None)]
    run(space, saved(space, f"{SCHWAB}05/21/2026,Sell,ACME,X,10,$11.00,,$110", "Own_XXX001.csv"))
    assert ("ACME", 10, 10) in results(space)


def test_two_layouts_of_one_account_give_one_set_of_trades(space):
    statement = f"""{STATEMENT}{OPTION}ACME 17APR26 55 C,"2026-03-03, 10:00:00",2,2,-400,-1,,,,O"""
    history = f"""{HISTORY}{PAST}2026-03-09,U0003,C,Sell,ACME  260417C00055000,-2,3,USD,600,-1,599
        {PAST}2026-03-03,U***0003,C,Buy,ACME  260417C00055000,2,2,USD,-400,-1,-401"""
    run(space, saved(space, statement))
    assert "to look at" not in run(space, saved(space, history))
    assert results(space) == [(CALL, 200, 198)]


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_sale_that_stood_alone_passes_on_what_the_user_said_of_it(space, is_removed):
    space.rec("r1")
    run(space, saved(space, CASES["a closed lot that no export has"][0]))
    [trade] = space.json("trade", "list")
    assert trade["entry_at"] == "2024-08-12T00:00:00Z"
    space.run("trade", *(("remove", trade["id"]) if is_removed else ("link", trade["id"], "r1")))
    run(space, saved(space, f'{STATEMENT}{STOCK}PINE,"2024-08-12, 10:00:00",30,30,-900,-1,,,,O'))
    counted = [(t["pnl"], t["related_rec_id"]) for t in space.json("trade", "list") if t["qty"]]
    assert counted == ([] if is_removed else [(598, "r1")])


def test_a_sale_that_was_logged_by_hand_is_not_doubled_by_the_brokers_figure(space):
    dates = "--entry-at", "2020-01-02", "--exit-at", "2026-06-01"
    space.run("trade", "add", "ACME", "--side", "buy", "--qty", 10, "--pnl", 500, *dates)
    run(space, saved(space, CASES["a stated cost with no stated P&L"][0]))
    [trade] = space.json("trade", "list")
    assert (trade["pnl"], trade["entry_at"]) == (499, "2020-01-02T00:00:00Z")


def test_a_table_that_requires_an_entry_date_still_takes_the_other_trades(space):
    with closing(sqlite3.connect(space.root / "app.db")) as db:
        db.execute(
            "CREATE TABLE trades (id TEXT PRIMARY KEY, ticker, side, qty, entry_price,"
            " entry_at NOT NULL, exit_price, exit_at, realized_pnl, fees)"
        )
    space.settings('[tables.trades]\ndatabase = "sqlite:///app.db"\n')
    shown = run(space, saved(space, CASES["older shares that the broker's cost shows"][0]))
    assert "your table requires an entry date" in shown
    assert results(space) == [("ACME", 20, None)]


def test_an_option_is_offered_the_rec_of_its_shares(space):
    space.rec("r1", title="Buy ACME", created_at="2026-03-01")
    assert "r1 Buy ACME" in run(space, saved(space, CASES["options at Robinhood"][0]))


def racing_exports(space):
    rows = {
        "a": "05/01/2026,Buy,ACME,X,10,$100.00,,-$1000.00",
        "b": "05/02/2026,Buy,BOLT,X,5,$20.00,,-$100.00",
        "c": "05/20/2026,Sell,BOLT,X,5,$30.00,,$150.00\n05/10/2026,Sell,ACME,X,10,$110.00,,$1100",
    }
    return [saved(space, SCHWAB + text, f"{name}.csv") for name, text in rows.items()]


def test_an_import_that_starts_in_the_middle_of_another_loses_nothing(space, monkeypatch):
    first, second, last = racing_exports(space)
    load = fills_file.load
    other = threading.Thread(
        target=import_trades, args=(space.workspace(), space.report()[TradesSection], [second])
    )

    def load_and_give_way(path):
        monkeypatch.setattr(fills_file, "load", load)
        known = load(path)
        other.start()
        other.join(0.5)  # it would be done by now, if it did not wait for this one
        return known

    monkeypatch.setattr(fills_file, "load", load_and_give_way)
    run(space, first)
    other.join()
    run(space, last)
    assert results(space) == [("ACME", 10, 100), ("BOLT", 5, 50)]


def test_three_commands_at_once_all_count(space):
    command = [sys.executable, "-m", "fenris", "--dir", space.root, "trade", "import"]
    running = [subprocess.Popen([*command, path]) for path in racing_exports(space)]
    assert [process.wait() for process in running] == [0, 0, 0]
    stored = (space.root / "trades.csv").read_text()
    assert sorted(line.split(",")[1] for line in stored.splitlines()[1:]) == ["ACME", "BOLT"]
    assert "2 already there" in run(space, space.root / "in/c.csv")
