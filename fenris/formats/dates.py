"""Dates and times as people type them. What could mean two dates is refused."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from fenris.values.problems import BadInput
from fenris.values.text import quoted
from fenris.values.times import moment_at

# Asked only for a value like 03/04/2026: "day" or "month" if the file shows which comes first.
Order = Callable[[], str | None]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEARS = range(1900, 2200)
TWO_DIGIT_PIVOT = 70

_CLOCK = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(z|utc|gmt)?\s*(?:([+-])(\d{1,2}):?(\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")


def unsettled() -> None:
    """The order of a lone value: nothing settles it."""


def parse_time(text: str, order: Order = unsettled, zone: tzinfo = UTC) -> datetime:
    """A moment in UTC. A time that names no zone is in `zone`."""
    written = _as_written(text, order)
    return (written if written.tzinfo else written.replace(tzinfo=zone)).astimezone(UTC)


def parse_date(text: str, order: Order = unsettled) -> date:
    """The date as it is written, whatever time or offset follows it."""
    return _as_written(text, order).date()


def order_in(text: str) -> str | None:
    """Which comes first, if this date proves it."""
    parts = _YEAR_LAST.match(text)
    if parts is None or (int(parts[1]) > 12) == (int(parts[3]) > 12):
        return None
    return "day" if int(parts[1]) > 12 else "month"


def _as_written(text: str, order: Order) -> datetime:
    text = text.strip()
    try:
        written = _read(text, order)
        if written.year in YEARS:
            return written
    except (ValueError, OverflowError):
        pass
    raise BadInput(f"{quoted(text)} is not a date; write one like 2026-03-04 or 2026-03-04T09:30Z")


def _read(text: str, order: Order) -> datetime:
    if text.isdigit() and len(text) in (10, 13):
        return moment_at(int(text[:10]))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = " ".join(text[:100].split())
    clock = _CLOCK.search(text)
    day = _date(text[: clock.start()] if clock else text, order)
    midnight = datetime.fromisoformat(day.isoformat())
    return _with_clock(midnight, clock) if clock else midnight


def _date(text: str, order: Order) -> date:
    text = _WEEKDAY.sub("", text.lower())
    if parts := _YEAR_LAST.fullmatch(text):
        first, second = int(parts[1]), int(parts[3])
        # Nobody who separates with dots puts the month first.
        leads = order_in(text) or ("day" if first == second or parts[2] == "." else order())
        if leads is None and max(first, second) <= 12:
            raise BadInput(f"{quoted(text)} could be day first or month first; write YYYY-MM-DD")
        day, month = (first, second) if leads == "day" else (second, first)
        return date(_year(parts[4]), month, day)
    one, two, three = re.findall(r"\d+|[a-z]{3,}", text)
    if len(one) == 4 and one.isdigit():
        return date(int(one), int(two) if two.isdigit() else _month(two), int(three))
    name, number = (two, one) if one.isdigit() else (one, two)
    return date(_year(three), _month(name), int(number))


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (1900 if year >= TWO_DIGIT_PIVOT else 2000)


def _with_clock(midnight: datetime, clock: re.Match[str]) -> datetime:
    hour, minute, second, half, named, sign, hours, minutes = clock.groups()
    of_day = int(hour) % 12 + (12 if half.lower() == "p" else 0) if half else int(hour)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    zone = timezone(-offset if sign == "-" else offset) if sign or named else None
    return midnight.replace(hour=of_day, minute=int(minute), second=int(second or 0), tzinfo=zone)
