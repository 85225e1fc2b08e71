"""Stored notices: passing states that one process saw, and that every other should show."""

from collections.abc import Mapping
from typing import NamedTuple

from fenris.core.state.database import Connection, insert, select


class Notice(NamedTuple):
    key: str
    text: str
    until: int | None


def load(db: Connection) -> tuple[Notice, ...]:
    return tuple(Notice(**row) for row in select(db, "notices"))


def put(db: Connection, key: str, text: str, now: int, lasts: int) -> None:
    """Store a notice that ends after `lasts` seconds, unless it is there already."""
    db.execute("DELETE FROM notices WHERE until < ?", (now,))
    if not any(notice.key == key and notice.text == text for notice in load(db)):
        insert(db, "notices", {"key": key, "text": text, "until": now + lasts}, "REPLACE")


def remove(db: Connection, key: str) -> None:
    db.execute("DELETE FROM notices WHERE key = ?", (key,))


def put_all(db: Connection, topic: str, texts: Mapping[str, str]) -> None:
    """Make these the topic's only notices. If they already are, nothing is written."""
    wanted = {f"{topic}:{key}": text for key, text in texts.items()}
    stored = {n.key: n.text for n in load(db) if n.key.startswith(f"{topic}:")}
    if stored != wanted:
        db.executemany("DELETE FROM notices WHERE key = ?", [(key,) for key in stored])
        db.executemany("INSERT INTO notices (key, text) VALUES (?, ?)", wanted.items())
