"""The URL of a Prometheus. Its login, path and query may each hold a secret."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from fenris.core.problems import FenrisError

# A shorter part of a path or query is a word or a number, and hiding it would garble a message.
SHORTEST_TOKEN = 6
UNUSABLE = (
    "it is not a usable URL; write http://host:9090 or http://user:password@host:9090, "
    "and in a password write / as %2F, # as %23, ? as %3F and % as %25"
)


@dataclass(frozen=True)
class PrometheusUrl:
    """The parts of a Prometheus URL."""

    origin: str  # the only part that is shown
    path: str
    login: str
    query: str

    @property
    def secrets(self) -> list[str]:
        user, _, password = self.login.partition(":")
        parts = re.split("[/&=]", f"{self.path}/{self.query}")
        parts += [value for _name, value in parse_qsl(self.query)]
        return [password or user, *(part for part in parts if len(part) >= SHORTEST_TOKEN)]


def parse(text: str) -> PrometheusUrl:
    try:
        parts = urlsplit(text)
        _ = parts.port  # raises if a password stands in its place
    except ValueError:
        raise FenrisError(UNUSABLE) from None
    login, _at, host = parts.netloc.rpartition("@")
    is_web = parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:%\[\]-]+", host)
    if not is_web or "@" in f"{parts.path}{parts.query}{parts.fragment}" or " " in parts.path:
        raise FenrisError(UNUSABLE)
    return PrometheusUrl(f"{parts.scheme}://{host}", parts.path.rstrip("/"), login, parts.query)
