"""The queries with which the trades are read from another app's database."""

from fenris.core.settings import Settings
from fenris.databases.polling import Question, Remote
from fenris.trades.store.table import TRADES


def questions(remote: Remote, settings: Settings) -> dict[str, Question]:
    return remote.table_questions(settings, TRADES)
