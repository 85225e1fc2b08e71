"""What the detectors ask of other apps' databases."""

from fenris.core.settings import Settings
from fenris.databases.polling import Question, Remote
from fenris.drift.tables.predictions import PREDICTIONS
from fenris.drift.tables.prices import PRICES
from fenris.drift.tables.verdicts import VERDICTS


def questions(remote: Remote, settings: Settings) -> dict[str, Question]:
    return remote.table_questions(settings, PREDICTIONS, VERDICTS, PRICES)
