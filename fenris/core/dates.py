"""Parsing dates and times as people type them. Text that could mean two dates is refused."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from fenris.core import zones
from fenris.core.numbers import unreadable
from fenris.core.problems import BadInput
from fenris.core.text import quoted
from fenris.core.times import DAY, moment_at

# This is called only for an ambiguous date like 03/04/2026 or 26-12-20. It returns "day", "month"
# or "year" if the file shows which comes first, and NOT_YEAR if it only rules out the year.
Order = Callable[[], str | None]
NOT_YEAR = "not year"

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEARS = range(1900, 2200)
# Where a part is missing, dateutil fills it in from a default. These two share no part.
DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02"))
LAST_TWO_DIGIT_YEAR = 2069
CENTURY = 100
LONGEST_MONTH = 31
LONGEST_TEXT = 100
# A spreadsheet counts days from here. Those of 1970 to 2069 are like no year, YYYYMMDD or epoch.
SERIAL_ZERO = datetime.fromisoformat("1899-12-30")
SERIAL_DAYS = range(25569, 62094)
# By separator: the first numbers that may be a year. With slashes few write one first, and with
# dots nobody does.
YEAR_FIRST_DOUBTS = {"-": range(CENTURY), "/": range(20, CENTURY), ".": range(0)}
DATES_TO_SHOW_A_SEQUENCE = 8
DAYS_TO_SHOW_A_YEAR = 4

_EPOCH = re.compile(r"(?P<seconds>\d{10})(?:\d{3})?")
_SERIAL = re.compile(r"(?P<days>\d{5})(?:[.,]\d+)?", re.ASCII)
_WEEKDAY = re.compile(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? ")
_YEAR_LAST = re.compile(
    r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?"
    r"(?P<last>\d{4}|\d\d)(?!\d)"
)
# dateutil would guess at the order in 14 03 26, 140326 or Mar 45 04, so it never sees those.
_DAY = r"(?:[0-2]?\d|3[01])"
_ORDER_IS_PLAIN = re.compile(rf"\d{{4}}\D|{_DAY}\W*[A-Z]{{2}}|[A-Z]+\W*{_DAY}\D")
_CLOCK = re.compile(r"(?<![+-]\d)(?<![+-])\d:\d\d|\d ?[AP]M")
RESPELLINGS = {
    r"(?:UTC|GMT) ?(?=[+-])": "",  # dateutil takes UTC+2 as POSIX does: two hours behind
    r"(?<=[AP])\.M\.?": "M",
    "[年月日_]": " ",
}


def unsettled() -> None:
    """Return no order, as for a value that has no others beside it."""


def parse_time(text: str, order: Order = unsettled, zone: tzinfo = UTC) -> datetime:
    """Return the moment in UTC. A time that names no zone is taken to be in `zone`."""
    written = as_written(text, order, zone)
    return (written if written.tzinfo else written.replace(tzinfo=zone)).astimezone(UTC)


def parse_date(text: str, order: Order = unsettled) -> date:
    """Return the date as it is written, whatever time or offset follows it."""
    return as_written(text, order).date()


def is_serial(text: str) -> bool:
    """Whether the text could be a spreadsheet's number for a date."""
    parts = _SERIAL.fullmatch(text)
    return parts is not None and int(parts["days"]) in SERIAL_DAYS


def order_of(texts: Iterable[str]) -> str | None:
    """Return whether the day, the month or the year comes first, if these dates show it."""
    found = [parts for text in dict.fromkeys(texts) if (parts := _YEAR_LAST.match(text))]
    year_at = _place_of_year([parts for parts in found if _with_year_first(parts)])
    if year_at == "first":
        return "year"
    telling = (parts for parts in found if year_at == "last" or not _may_start_with_year(parts))
    orders = {_day_or_month(parts) for parts in telling} - {None}
    if len(orders) == 1:
        return orders.pop()
    return NOT_YEAR if year_at == "last" or orders else None


def _place_of_year(found: Sequence[re.Match[str]]) -> str | None:
    """Guess whether two-digit years come first or last.

    Rows tend to be in order, and to have more different days than years.
    """
    numbers = [(int(parts["first"]), int(parts["second"]), int(parts["last"])) for parts in found]
    numbers = list(dict.fromkeys(numbers))
    if len(numbers) >= DATES_TO_SHOW_A_SEQUENCE:
        first = _is_in_order(numbers)
        day_first = _is_in_order([(year, month, day) for day, month, year in numbers])
        month_first = _is_in_order([(year, month, day) for month, day, year in numbers])
        if first != (day_first or month_first):
            return "first" if first else "last"
    firsts, seconds, lasts = (len({each[at] for each in numbers}) for at in range(3))
    # The same day of each month, over several years, has more years than days too.
    if lasts >= max(2 * firsts, seconds, DAYS_TO_SHOW_A_YEAR):
        return "first"
    return "last" if numbers and firsts >= 2 * lasts else None


def _is_in_order(dates: list[tuple[int, int, int]]) -> bool:
    return sorted(dates) in (dates, dates[::-1])


def _with_year_first(parts: re.Match[str]) -> date | None:
    """Return the date that the parts give as YY-MM-DD, if they give one."""
    if len(parts["first"]) != len("YY") or len(parts["last"]) != len("DD"):
        return None
    year = LAST_TWO_DIGIT_YEAR - (LAST_TWO_DIGIT_YEAR - int(parts["first"])) % CENTURY
    try:
        return date(year, int(parts["second"]), int(parts["last"]))
    except ValueError:
        return None


def _may_start_with_year(parts: re.Match[str]) -> bool:
    return int(parts["first"]) in YEAR_FIRST_DOUBTS[parts["mark"]] and bool(_with_year_first(parts))


def _day_or_month(parts: re.Match[str]) -> str | None:
    """Return whether the day or the month comes first, if this date alone proves it."""
    smaller, larger = sorted((int(parts["first"]), int(parts["second"])))
    if not smaller <= len(MONTHS) < larger:
        return None
    return "day" if int(parts["first"]) == larger else "month"


def as_written(text: str, order: Order, chosen: tzinfo | None = None) -> datetime:
    """Return the date and time on the writer's clock, with its zone if the text states one.

    `chosen` is the user's own zone, which settles an abbreviation that several zones share.
    """
    text = text.strip()
    if len(text) <= LONGEST_TEXT and (" " in text or "[" in text):
        rest, zone = zones.split_zone(text)
        if zone:
            written = as_written(rest, order, chosen)
            return written if written.tzinfo else zones.in_zone(written, zone, chosen)
    try:
        written = _read(text, order)
        if written.year in YEARS:
            return written
    except (ValueError, ArithmeticError):
        pass
    raise unreadable(text, "is not a date; write one like 2026-03-04 or 2026-03-04T09:30Z")


def _read(text: str, order: Order) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return moment_at(int(epoch["seconds"]))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _WEEKDAY.sub("", " ".join(text[:LONGEST_TEXT].upper().split()))
    if is_serial(text):
        return SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * DAY))
    if parts := _YEAR_LAST.match(text):
        if _is_year_first(parts, order):
            return _parse_whole(f"{_with_year_first(parts)}{text[parts.end() :]}", day_first=False)
        return _parse_whole(text, _is_day_first(parts, order))
    if _ORDER_IS_PLAIN.match(text):
        return _parse_whole(text, day_first=False)
    raise ValueError("no known order")


def _is_year_first(parts: re.Match[str], order: Order) -> bool:
    if len(parts["last"]) > len("YY"):
        return False
    if (settled := order()) is None and _may_start_with_year(parts):
        cause = f"{quoted(parts[0])} could have its year first or last"
        raise BadInput(f"{cause}; write YYYY-MM-DD")
    if settled == "year" and not _with_year_first(parts):
        raise ValueError("no date in the order of the others")
    return settled == "year"


def _is_day_first(parts: re.Match[str], order: Order) -> bool:
    first, second = int(parts["first"]), int(parts["second"])
    smaller, larger = sorted((first, second))
    if smaller not in range(1, len(MONTHS) + 1) or larger > LONGEST_MONTH:
        raise ValueError("not a day and a month")
    if proven := _day_or_month(parts):
        return proven == "day"
    # Nobody who separates with dots puts the month first.
    if first == second or parts["mark"] == ".":
        return True
    if (settled := order()) in ("day", "month"):
        return settled == "day"
    raise BadInput(f"{quoted(parts[0])} could be day first or month first; write YYYY-MM-DD")


@lru_cache(maxsize=4096)
def _parse_whole(text: str, day_first: bool) -> datetime:
    """Parse with dateutil, refusing any text for which it would have to guess a part."""
    from dateutil.parser import parse

    for pattern, respelt in RESPELLINGS.items():
        text = re.sub(pattern, respelt, text)
    one, other = (parse(text, default=d, tzinfos=_offset, dayfirst=day_first) for d in DEFAULTS)
    if one != other:
        raise ValueError("a part is missing")
    if (one.hour or one.minute) and not _CLOCK.search(text):
        raise ValueError("a stray number was taken for the time")
    # dateutil's century for a two-digit year moves with today's date.
    if one.year > LAST_TWO_DIGIT_YEAR and str(one.year) not in text:
        return one.replace(year=one.year - CENTURY)
    return one


def _offset(zone: str | None, seconds: int | None) -> tzinfo | None:
    if zone not in (None, "UTC", "GMT"):
        raise ValueError("not the name of a zone")
    return None if seconds is None else timezone(timedelta(seconds=seconds))
