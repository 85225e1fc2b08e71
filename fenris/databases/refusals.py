"""The logins that servers have refused, so that every process backs off."""

from collections.abc import Mapping
from typing import NamedTuple

from fenris.core.state.database import Connection, recall, remember
from fenris.core.times import DAY

KEY = "refused_logins"
FORGOTTEN_AFTER = 7 * DAY


class Refusal(NamedTuple):
    cause: str
    at: int
    tries: int  # 0 if a command that writes nothing met it


def load(db: Connection) -> dict[str, Refusal]:
    return {login: Refusal(*fields) for login, fields in (recall(db, KEY) or {}).items()}


def save(db: Connection, news: Mapping[str, Refusal | None], now: int) -> None:
    """None stands for a login that has been accepted again."""
    known = {**load(db), **news}.items()
    recent = {login: each for login, each in known if each and now - each.at < FORGOTTEN_AFTER}
    remember(db, KEY, recent)
