"""The storage door: Fenris writes recs about the drives, and later what acting on them bought."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from fenris.monitor.actions import storage_advice
from fenris.monitor.actions.editor import Editor, Held
from fenris.monitor.actions.new_rec import new_rec
from fenris.monitor.actions.round import Round
from fenris.monitor.report.sections import Drive, Outcome, Report
from fenris.monitor.workspace import Workspace
from fenris.recs.rec import STORAGE_DOOR, Rec
from fenris.store import writers
from fenris.store.state import recall, remember
from fenris.values.figures import daily
from fenris.values.times import DAY, date_of, day_of
from fenris.wear.confidence import Fact
from fenris.wear.regime import RECENT_DAYS, last_whole_day
from fenris.wear.rises import is_same_rise, is_sustained
from fenris.wear.writers import Writer

QUIET_AFTER_DECISION = timedelta(days=30)
RISE, SHORT_LIFESPAN, BAD_HEALTH = "sustained_rise", "short_lifespan", "bad_health"


class Advice(NamedTuple):
    signal: str
    title: str
    body: str
    keys: dict[str, Any]
    about: object  # what the next rec for this drive and signal is compared with


class Said(NamedTuple):
    """What has been said about one drive and signal. The state database remembers the last rec
    too, since its file may be deleted, or be unreadable just now."""

    recs: Sequence[Rec]
    day: int | None = None
    about: Any = None

    @property
    def is_waiting(self) -> bool:
        return any(rec.state.disposition is None for rec in self.recs)

    def is_recent(self, now: datetime) -> bool:
        written = self.day is not None and day_of(now) - self.day < QUIET_AFTER_DECISION.days
        return written or any(now - rec.moment < QUIET_AFTER_DECISION for rec in self.recs)


def advise(round_: Round) -> None:
    report = round_.report
    read_only = round_.workspace.door(STORAGE_DOOR, report.settings).settings.read_only
    if read_only or "" in report.unsure:  # the settings or the state database can't be read
        return
    for drive in report.drives:
        if not drive.retired and (drive.symptoms or drive.is_short_lived or _is_rising(drive)):
            for advice in _due(round_.workspace, report, drive):
                round_.do(f"{STORAGE_DOOR}: {advice.title}", partial(_write, round_, drive, advice))
    for outcome in report.outcomes:
        if outcome.saving and outcome.rec.outcome_value is None:
            text = f"{STORAGE_DOOR}/{outcome.rec.id}: saved {daily(outcome.saving.saved)}"
            editor = Editor(round_.workspace, report, STORAGE_DOOR)
            round_.do(text, partial(editor.edit, outcome.rec, partial(_value, editor, outcome)))


def _due(workspace: Workspace, report: Report, drive: Drive) -> Iterator[Advice]:
    door, today = report.door(STORAGE_DOOR), day_of(report.now)
    with workspace.state.reading() as db:
        memory = recall(db, f"advised {drive.id}") or {}
        top = writers.totals(db, today - RECENT_DAYS, today).get(drive.number or 0, ())
    own = [rec for rec in door.recs if rec.drive == drive.id] if door else []
    for signal, adviser in {RISE: _rise, SHORT_LIFESPAN: _short_life, BAD_HEALTH: _health}.items():
        said = Said([rec for rec in own if signal in rec.signals], **memory.get(signal, {}))
        if not said.is_waiting:
            yield from adviser(drive, said, top, report.now)


def _is_rising(drive: Drive) -> bool:
    evidence = drive.projection.evidence
    last = last_whole_day(drive.history.aggregates, evidence.now // DAY)
    if evidence.change is None or last is None or Fact.STALE in drive.projection.facts:
        return False
    return is_sustained(drive.history.aggregates, evidence.change, last)


def _rise(drive: Drive, said: Said, top: Sequence[Writer], now: datetime) -> Iterator[Advice]:
    change, rate = drive.projection.evidence.change, drive.projection.evidence.rate
    if change is None or not rate or not _is_rising(drive) or said.is_recent(now):
        return
    is_told = any(rec.habit_since == date_of(change.day) for rec in said.recs)
    if not is_told and not (said.about and is_same_rise(said.about, change, rate)):
        keys = {
            "habit_since": date_of(change.day).isoformat(),
            "rate_before": round(change.earlier_rate),
            "rate_after": round(rate),
        }
        words = storage_advice.rise(drive, change, rate, top)
        yield Advice(RISE, *words, keys, [change.day, round(rate)])


def _short_life(drive: Drive, said: Said, top: Sequence[Writer], now: datetime) -> Iterator[Advice]:
    if drive.is_short_lived and not said.is_recent(now):
        yield Advice(SHORT_LIFESPAN, *storage_advice.short_lifespan(drive, top), {}, None)


def _health(drive: Drive, said: Said, top: Sequence[Writer], now: datetime) -> Iterator[Advice]:
    symptoms = drive.symptoms
    is_worse = said.about and any(n > said.about.get(name, 0) for name, n in symptoms.items())
    if symptoms and (is_worse or not said.is_recent(now)):
        yield Advice(BAD_HEALTH, *storage_advice.bad_health(drive), {}, symptoms)


def _write(round_: Round, drive: Drive, advice: Advice) -> None:
    workspace, key = round_.workspace, f"advised {drive.id}"
    keys = {"drive": drive.id, "signals_fired": [advice.signal], **advice.keys}
    new_rec(workspace, round_.report, STORAGE_DOOR, advice.title, advice.body, keys)
    with workspace.state.writing() as db:
        latest = {"day": day_of(workspace.now()), "about": advice.about}
        remember(db, key, {**(recall(db, key) or {}), advice.signal: latest})


def _value(editor: Editor, outcome: Outcome, held: Held) -> None:
    if outcome.saving and held.state == outcome.rec.state:
        editor.write(held, held.state, "valued", {"outcome_value": round(outcome.saving.saved)})
