"""What a user can do to a rec, checked before anything is written."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from fenris.core.problems import FenrisError
from fenris.recs.rules.rec import ACTED, FITS, SNOOZE_DAYS, Disposition, State, Status

NOTE_LIMIT = 10_000
REMEDIES = {
    "fit": "a fit is a whole number from 1 to 5",
    "days": "a snooze lasts from 1 to 7 days",
    "note": f"a note holds at most {NOTE_LIMIT:,} characters",
}


class Amendment(BaseModel):
    """A change to a rec's note or fit. An empty note removes the one that was there."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fit: Annotated[int, Field(ge=min(FITS), le=max(FITS))] | None = None
    note: Annotated[str, Field(max_length=NOTE_LIMIT)] | None = None

    @property
    def name(self) -> str:
        return "amended"

    def apply(self, state: State, now: datetime) -> State:
        note = state.note if self.note is None else self.note.strip() or None
        return state._replace(fit=self.fit or state.fit, note=note)


class Decision(Amendment):
    """An amendment that also gives the rec its disposition."""

    disposition: Disposition

    @model_validator(mode="after")
    def acting_needs_a_fit(self) -> Self:
        if self.disposition in ACTED and self.fit is None:
            raise ValueError("acting on a rec needs a fit: say how well it fitted, from 1 to 5")
        return self

    @property
    def name(self) -> str:
        return self.disposition.value

    def apply(self, state: State, now: datetime) -> State:
        state = super().apply(_undecided(state), now)
        status = self.disposition.status
        return state._replace(status=status, disposition=self.disposition, acted_at=now)


class Snooze(Amendment):
    """An amendment that also takes the rec off the queue for some days."""

    days: Annotated[int, Field(ge=min(SNOOZE_DAYS), le=max(SNOOZE_DAYS))]

    @property
    def name(self) -> str:
        return "snoozed"

    def apply(self, state: State, now: datetime) -> State:
        state = super().apply(_undecided(state), now)
        return state._replace(
            status=Status.SNOOZED,
            snoozed_until=now + timedelta(days=self.days),
            snooze_count=state.snooze_count + 1,
            acted_at=now,
        )


def checked(**fields: Any) -> Amendment:
    """Validate the fields as a Decision if they have a disposition, a Snooze if they have days, and
    otherwise an Amendment."""
    try:
        if "disposition" in fields:
            return Decision(**fields)
        return Snooze(**fields) if "days" in fields else Amendment(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        remedy = REMEDIES.get(str(first["loc"][0])) if first["loc"] else None
        raise FenrisError(remedy or first["msg"].removeprefix("Value error, ")) from error


def _undecided(state: State) -> State:
    if state.disposition is not None:
        raise FenrisError(f"already decided ({state.disposition}); undo that first")
    return state
