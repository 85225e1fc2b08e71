"""Time zones are read here as people name them, in an option or in a table of readings."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from fenris.sources.smart.text_report import SHARED_ABBREVIATIONS, ZONES
from fenris.values.problems import BadInput
from fenris.values.text import quoted

_OFFSET = re.compile(r"(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?")
# After a time of day, as `date` writes it. Offsets, UTC and GMT are read with the date itself.
_AFTER_A_TIME = re.compile(
    r"(?P<before>.*\d:\d\d(?:\.\d+)?(?: ?[AP]M)?) "
    r"(?P<zone>(?!UTC|GMT)[A-Z]{3,4}|[A-Z][a-z]+/[\w/+-]+)(?P<after> \d{4})?"
)


def parse_zone(name: str) -> tzinfo:
    """Return the zone of an offset, or of a name in the time zone database."""
    from zoneinfo import ZoneInfo

    if offset := _OFFSET.fullmatch(name):
        east = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(-east if offset["sign"] == "-" else east)
    try:
        return UTC if name == "Z" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        remedy = "write one like Europe/Berlin or +02:00"
        raise BadInput(f"there is no time zone {name}; {remedy}") from None


def split_zone(text: str) -> tuple[str, str | None]:
    """Return a written time without the name of its zone, and that name."""
    if parts := _AFTER_A_TIME.fullmatch(text.strip()):
        return parts["before"] + (parts["after"] or ""), parts["zone"]
    return text, None


def in_zone(local: datetime, name: str, chosen: tzinfo | None) -> datetime:
    """Put a time in the zone that is stated for it. `chosen` settles what a name leaves open."""
    if chosen:
        for fold in (0, 1):
            if (moment := local.replace(tzinfo=chosen, fold=fold)).tzname() == name:
                return moment
    if name in SHARED_ABBREVIATIONS:
        raise BadInput(f"{quoted(name)} stands for several time zones; say which with --tz")
    zone = timezone(timedelta(hours=ZONES[name])) if name in ZONES else parse_zone(name)
    return local.replace(tzinfo=zone)
