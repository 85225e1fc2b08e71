"""What kind of drive it is. No source stores that, so it is told from what every source has."""

import re
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from fenris.drives.rules.health import UNREPORTED, Health
from fenris.drives.rules.identity import letters

# The product lines that are sold for servers, as patterns over the `letters` of a model's name.
SERVER_LINES = {
    "Dell": r"dell(?:ent|dc|express)",
    "HPE": r"^(?:[lmv][kor]|mt)\d{4,6}[a-z]{5}$",
    "Intel, Solidigm": (
        r"ssdsc[12k][bk][abgx]\d|ssdsckjb|ssdsa2b[tz]|ssdp[ef][2cdl](?:k[exy]|m[dex]|nv)"
        r"|ssdpe[2dl]1[dk]|ssdpekka|ssdpelkx|mdtpe|solidigmsb"
    ),
    "Kingston": r"kingstonse(?:dc|\d)",
    "Kioxia, Toshiba": r"^(?:kioxia|toshiba)?(?:k[cx][dm]\d|khk\d|thns[fn]8)",
    "Micron": (
        r"micron(?:5[1-4]\d0|[679]\d[05]0|m5[01]0dc)|mtfdhb\w{4}td[fg]"
        r"|mtfdda[kv]\w{3}(?:t(?:b[xy]|c[bc]|d[cdnstu]|g[abc]))"
    ),
    "Samsung": r"mz(?:7(?:ge|wd|k[hm]|l[3m]|lh)|nlh|1l|ql|wl|pl[jkl]|pjb|il)|samsungssd\d{3}dct",
    "Seagate": r"^x[afp]\d{3,4}[a-z0-9]{2}\d{5}|^xf1230|nytro",
    "SK hynix": r"hfs\w{4}3[12]feh",
    "Synology": r"synology(?:sat|snv)",
    "Western Digital": r"^(?:hgst|wdc)?(?:[hw]us[a-z0-9]|clsn\d)|^sdlf",
}
SERVER_MODEL = re.compile("|".join(SERVER_LINES.values()))


class Interface(StrEnum):
    NVME = auto()
    SATA = auto()
    UNKNOWN = auto()


PLURALS = {Interface.NVME: "NVMe drives", Interface.SATA: "SATA SSDs", Interface.UNKNOWN: "SSDs"}


class Kind(NamedTuple):
    interface: Interface = Interface.UNKNOWN
    is_server: bool = False  # a model that is sold for servers, wherever it is used

    @property
    def in_words(self) -> str:
        return f"{'server' if self.is_server else 'consumer'} {PLURALS[self.interface]}"


def kind_of(model: str | None, health: Health = UNREPORTED, path: str | None = None) -> Kind:
    return Kind(_interface(letters(model), health, path or ""), is_server(model))


@lru_cache(maxsize=4096)
def is_server(model: str | None) -> bool:
    return bool(SERVER_MODEL.search(letters(model)))


def _interface(name: str, health: Health, path: str) -> Interface:
    if health.critical_warning is not None or path.startswith("/dev/nvme"):
        return Interface.NVME
    if health.crc_errors is not None or health.reallocated is not None:
        return Interface.SATA
    named = (each for each in (Interface.NVME, Interface.SATA) if each in name)
    return next(named, Interface.UNKNOWN)
