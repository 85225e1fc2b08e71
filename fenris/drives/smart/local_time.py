"""Reading smartctl's line "Local Time is", in the time zone that the line states."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from fenris.core.times import seconds
from fenris.core.zones import SHARED_ABBREVIATIONS, ZONES
from fenris.drives.sample import Note

# On Windows, smartctl keeps the capitals of the zone's name, so "Central Europe Standard Time"
# becomes CEST, which elsewhere is summer time.
WINDOWS_ZONES_BY_HOURS = {
    0: "CUT GMTST",
    1: "CEST GMTDT",
    2: "CEDT EEST FLEST GTBST RDT WEDT",
    3: "EEDT FLEDT GTBDT",
    10: "AUSEST",
    11: "AUSEDT",
}
WINDOWS_ZONES = {
    name: hours for hours, names in WINDOWS_ZONES_BY_HOURS.items() for name in names.split()
}

_TIME = re.compile(r"\w+ +(?P<local>\w{3} +\d{1,2} +\d\d:\d\d:\d\d +\d{4}) *(?P<zone>\S*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?")


def local_time(text: str, zone: tzinfo | None, note: Note, *, is_windows: bool) -> int | None:
    """Return seconds since the epoch. `zone` is the user's, for what the text leaves open."""
    written = _TIME.match(text)
    if written is None:
        return None
    name = written["zone"]
    try:
        local = datetime.strptime(written["local"], "%b %d %H:%M:%S %Y").replace(tzinfo=zone)
        if is_windows and name in WINDOWS_ZONES:
            return seconds(_east_of_utc(local, WINDOWS_ZONES[name]))
        return seconds(_zoned(local, name, note))
    except (ValueError, OverflowError):
        return None


def _zoned(local: datetime, name: str, note: Note) -> datetime:
    """`local` is in the zone that the user chose, else in this machine's."""
    for fold in (0, 1):
        if (here := local.replace(fold=fold).astimezone(local.tzinfo)).tzname() == name:
            return here
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset.groups(default="0")
        east = int(hours) + int(minutes) / 60
        return _east_of_utc(local, -east if sign == "-" else east)
    if name in SHARED_ABBREVIATIONS:
        if isinstance(local.tzinfo, timezone):  # an offset from --tz has no name to compare
            return local
        note(f"{name} was read as UTC{ZONES[name]:+g}; if it means another zone, give --tz")
    if name in ZONES:
        return _east_of_utc(local, ZONES[name])
    if local.tzinfo is None:
        note(f"the time zone {name or '(none)'} was read as this machine's; else give --tz")
    return local


def _east_of_utc(local: datetime, hours: float) -> datetime:
    return local.replace(tzinfo=timezone(timedelta(hours=hours)))
