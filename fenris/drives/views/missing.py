"""Why a drive has no lifespan, in one sentence, with the one remedy that gains most."""

import re
from typing import NamedTuple

from fenris.core.shell import runnable
from fenris.core.text import shell_word
from fenris.drives.drive import Drive
from fenris.drives.rules.confidence import Fact
from fenris.drives.views.facts import fact_text

COMMAND = re.compile(r"`([^`]+)`")


class Missing(NamedTuple):
    text: str
    command: str | None = None


def missing(drive: Drive) -> Missing | None:
    """In the order in which remedies can work: a rating is of no use without a total."""
    facts = drive.projection.facts
    if drive.projection.lifespan_days is not None:
        return None
    if drive.retired:
        return Missing("No lifespan: it is no longer in this machine")
    if Fact.NO_TOTAL in facts:
        advice = drive.advice or "it does not say how much it has written"
        named = COMMAND.search(advice)
        return Missing(f"No lifespan: {advice}", runnable(named[1]) if named else None)
    if Fact.NO_BASELINE in facts:
        return Missing(
            "No lifespan yet: give its rated endurance (TBW) to `fenris baseline`",
            runnable(f"fenris baseline {shell_word(drive.id)}"),
        )
    if Fact.NO_RATE in facts and not drive.is_local:
        return Missing("No lifespan yet: import a reading from an hour or more later")
    if Fact.NO_RATE in facts:
        return Missing("No lifespan yet: it takes an hour of readings; come back then")
    cause = next(fact for fact in (Fact.STALE, Fact.REWARMING, Fact.IDLE) if fact in facts)
    return Missing(f"No lifespan for now: {fact_text(cause, drive)}")
