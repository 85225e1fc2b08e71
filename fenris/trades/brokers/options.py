"""This module gives an option one name, however a broker spells its contract."""

import re
from datetime import datetime
from decimal import Decimal

# Each spelling's pattern, the format of its expiry, and the decimal places implied in its strike.
SPELLINGS = (
    # ACME  260417C00055000
    (r"(?P<root>\S+?) *(?P<expiry>\d{6})(?P<right>[CP])(?P<strike>\d{8})", "%y%m%d", 3),
    # -ACME260417C55
    (r"-(?P<root>\S+?)(?P<expiry>\d{6})(?P<right>[CP])(?P<strike>\d*\.?\d+)", "%y%m%d", 0),
    # ACME 17APR26 55 C
    (
        r"(?P<root>\S+) (?P<expiry>\d\d[A-Z]{3}\d\d) (?P<strike>\d*\.?\d+) (?P<right>[CP])",
        "%d%b%y",
        0,
    ),
    # ACME 04/17/2026 55.00 C
    (r"(?P<root>\S+) (?P<expiry>[\d/]{8,10}) (?P<strike>\d*\.?\d+) (?P<right>[CP])", "%m/%d/%Y", 0),
    # Option Expiration for ACME 4/17/2026 Call $1,055.00
    (
        r"(?:.* )?(?P<root>\S+) (?P<expiry>[\d/]{8,10}) (?P<right>C|P)(?:ALL|UT) "
        r"\$(?P<strike>\d[\d,]*(?:\.\d+)?)",
        "%m/%d/%Y",
        0,
    ),
)
RIGHTS = {"C": "CALL", "P": "PUT"}
LONGEST_NAME = 100


def option_name(text: str) -> str | None:
    """Return a name like `ACME 2026-04-17 55 CALL`, or None if the text names no option."""
    if len(text) > LONGEST_NAME:
        return None
    for pattern, date_format, places in SPELLINGS:
        if parts := re.fullmatch(pattern, text.upper()):
            try:
                expiry = datetime.strptime(f"{parts['expiry']} +0000", f"{date_format} %z")
            except ValueError:
                return None
            strike = Decimal(parts["strike"].replace(",", "")).scaleb(-places).normalize()
            return f"{parts['root']} {expiry:%F} {strike:f} {RIGHTS[parts['right']]}"
    return None
