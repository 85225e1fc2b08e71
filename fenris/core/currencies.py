"""Recognising the currency that is written beside an amount."""

import re
import unicodedata
from collections.abc import Iterable

from fenris.core.problems import BadInput

_ISO_4217 = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN
    BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS
    GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW
    KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN
    NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK
    SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU
    UZS VED VES VND VUV WST XAF XAG XAU XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL
"""
_OTHER_CODES = "CNH GBX ZAC ILA BTC ETH SOL XRP BNB DAI USDT USDC"
CODES = frozenset(f"{_ISO_4217} {_OTHER_CODES}".split())

# By sign, in upper case and without its full stop: the currencies that it may stand for.
SIGNS = {
    "$": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP UYU BRL USDT USDC",
    "KR": "SEK NOK DKK ISK",
    "¥": "JPY CNY CNH",
    "RS": "INR PKR LKR NPR MUR",
    **{"US$": "USD", "$US": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD"},
    **{"NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL"},
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS"},
    **{"₴": "UAH", "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "₸": "KZT", "₿": "BTC"},
    **{"JP¥": "JPY", "円": "JPY", "CN¥": "CNY", "元": "CNY", "RMB": "CNY", "원": "KRW"},
    **{"ZŁ": "PLN", "ZL": "PLN", "KČ": "CZK", "FT": "HUF", "LEI": "RON", "TL": "TRY"},
    **{"FR": "CHF", "SFR": "CHF", "R": "ZAR", "RM": "MYR", "RP": "IDR", "S/": "PEN"},
    **{"SKR": "SEK", "NKR": "NOK", "DKR": "DKK", "РУБ": "RUB", "ГРН": "UAH", "ЛВ": "BGN"},
    "Ł": "GBP",  # a Windows-1252 sheet with £ and no words may be taken for Windows-1250
}
PENCE = "GBp"
LONGEST_TEXT = 200

# A full stop belongs to `kr.` and `Rs.5`, but not to `$.50`.
_WORD = re.compile(r"([^\d\s.,()+\-'%]+)(?:\.(?!\d)|(?<=[a-z])\.)?")
_DIGIT = re.compile(r"\d")
_LETTERS_AROUND_A_SIGN = 3


def named_by(word: str) -> str | None:
    """Return the currency that a word names, or None if it names none.

    The result is a code, or the sign itself if several currencies share it.
    """
    if word == PENCE:
        return "GBX"
    sign = unicodedata.normalize("NFKC", word).upper().removesuffix(".")
    if sign in CODES:
        return sign
    if sign in SIGNS:
        return SIGNS[sign] if SIGNS[sign] in CODES else sign
    symbols = [each for each in sign if not each.isalpha()]
    is_sign = len(symbols) == 1 and unicodedata.category(symbols[0]) == "Sc"
    return sign if is_sign and len(sign) <= 1 + _LETTERS_AROUND_A_SIGN else None


def split(text: str) -> tuple[str, str | None]:
    """Return the text without its currency, and that currency. `$5 EUR` names none."""
    if len(text) > LONGEST_TEXT:
        return text, None
    currency, rest = None, text
    for word in reversed(list(_WORD.finditer(text))):
        follows_digits = bool(_DIGIT.search(text, 0, word.start()))
        # After a number, R is a trader's unit of risk.
        if follows_digits and (word[1] in ("R", "r") or _DIGIT.search(text, word.end())):
            continue
        if found := named_by(word[1]):
            currency = common(currency or found, found)
            if currency is None:
                return text, None
            rest = f"{rest[: word.start()]} {rest[word.end() :]}"
    return rest, currency


def shared_by(names: Iterable[str | None]) -> str | None:
    """Return the one currency that the names agree on, if any is named. Two are an error."""
    shared = None
    for name in filter(None, names):
        if (both := common(shared or name, name)) is None:
            cause = f"amounts in {shared} and in {name} can't be added"
            raise BadInput(f"{cause}; write them in one currency")
        shared = both
    return shared


def common(one: str, other: str) -> str | None:
    """Return the more exact of two names, or None if they can't mean the same currency."""
    if one == other or one in SIGNS.get(other, "").split():
        return one
    return other if other in SIGNS.get(one, "").split() else None
