"""Advice that has been given already: a rec holds its key while it waits, and a while after."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from fenris.recs.rules.rec import Rec

QUIET_AFTER_DECISION = timedelta(days=30)


def holder(recs: Iterable[Rec], key: str, now: datetime) -> Rec | None:
    """The rec that a new one with this key would repeat: undecided first, then the newest."""
    holding = [rec for rec in recs if rec.dedupe_key == key and _holds_its_key(rec, now)]
    return max(holding, key=lambda rec: (rec.state.disposition is None, rec.moment), default=None)


def free_from(decided: Rec) -> datetime:
    return decided.moment + QUIET_AFTER_DECISION


def _holds_its_key(rec: Rec, now: datetime) -> bool:
    return rec.state.disposition is None or now - rec.moment < QUIET_AFTER_DECISION
