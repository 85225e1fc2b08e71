"""When each drive that is sampled was last heard from."""

from fenris.core.state.database import Connection, recall, remember
from fenris.drives.rules.feed import DriveFeed, Moment

KEY = "feeds"


def load(db: Connection) -> dict[str, DriveFeed]:
    """By the drive's id."""
    return {
        id_: DriveFeed(Moment(*heard), fell_back and Moment(*fell_back))
        for id_, (heard, fell_back) in (recall(db, KEY) or {}).items()
    }


def save(db: Connection, feeds: dict[str, DriveFeed]) -> None:
    remember(db, KEY, feeds)
