"""The storage door: Fenris writes recs about the drives, and later what acting on them bought."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from fenris.monitor.actions import storage_advice
from fenris.monitor.actions.editor import Editor, Held
from fenris.monitor.actions.new_rec import new_rec
from fenris.monitor.actions.round import Round
from fenris.monitor.report.sections import Drive, Outcome
from fenris.recs.rec import STORAGE_DOOR, Rec
from fenris.store import writers
from fenris.store.state import recall, remember
from fenris.values.figures import daily
from fenris.values.problems import BadInput
from fenris.values.times import DAY, date_of, day_of
from fenris.wear.confidence import Fact
from fenris.wear.regime import DIVERGENCE, RECENT_DAYS, last_whole_day
from fenris.wear.rises import SAME_RISE_DAYS, is_sustained
from fenris.wear.writers import Writer

QUIET_AFTER_DECISION = timedelta(days=30)
RISE, SHORT_LIFESPAN, BAD_HEALTH = "sustained_rise", "short_lifespan", "bad_health"


class Advice(NamedTuple):
    signal: str
    title: str
    body: str
    keys: dict[str, Any]
    memory: object  # what the next rec for this drive and signal is compared with


def advise(round_: Round) -> None:
    report = round_.report
    read_only = round_.workspace.door(STORAGE_DOOR, report.settings).settings.read_only
    if read_only or report.settings_broken:
        return
    door = report.door(STORAGE_DOOR)
    for drive in report.drives:
        if drive.retired or not (drive.symptoms or drive.is_short_lived or _rising(drive)):
            continue
        recs = [rec for rec in door.recs if rec.drive == drive.id] if door else []
        for advice in _due(round_, drive, recs):
            round_.do(f"{STORAGE_DOOR}: {advice.title}", partial(_write, round_, drive, advice))
    for outcome in report.outcomes:
        if outcome.saving and outcome.rec.outcome_value is None:
            text = f"{STORAGE_DOOR}/{outcome.rec.id}: saved {daily(outcome.saving.saved)}"
            editor = Editor(round_.workspace, report, STORAGE_DOOR)
            round_.do(text, partial(editor.edit, outcome.rec, partial(_value, editor, outcome)))


def _rising(drive: Drive) -> bool:
    evidence = drive.projection.evidence
    last = last_whole_day(drive.history.aggregates, evidence.now // DAY)
    if evidence.change is None or last is None or Fact.STALE in drive.projection.facts:
        return False
    return is_sustained(drive.history.aggregates, evidence.change, last)


def _due(round_: Round, drive: Drive, recs: Sequence[Rec]) -> Iterator[Advice]:
    now, evidence = round_.report.now, drive.projection.evidence
    today = day_of(now)
    try:
        with round_.workspace.state.reading() as db:
            memory: Mapping[str, Any] = recall(db, f"advised {drive.id}") or {}
            recent = writers.totals(db, today - RECENT_DAYS, today)
    except BadInput:
        return  # the Report lists that problem
    top: Sequence[Writer] = recent.get(drive.number or 0, ())

    def is_quiet(signal: str, *, worse: bool = False) -> bool:
        own = [rec for rec in recs if signal in rec.signals]
        # The memory covers a rec whose file was deleted, or can't be read just now.
        written = memory.get(signal, {}).get("day")
        lately = [rec.moment > now - QUIET_AFTER_DECISION for rec in own]
        lately += [written is not None and today - written < QUIET_AFTER_DECISION.days]
        return not worse and (any(lately) or any(rec.state.disposition is None for rec in own))

    if evidence.change and evidence.rate and _rising(drive) and not is_quiet(RISE):
        change, last = evidence.change, memory.get(RISE, {}).get("about")
        told = any(rec.habit_since == date_of(change.day) for rec in recs)
        same = (
            last and change.day - last[0] <= SAME_RISE_DAYS and evidence.rate < DIVERGENCE * last[1]
        )
        if not told and not same and (not last or change.day != last[0]):
            keys = {
                "habit_since": date_of(change.day).isoformat(),
                "rate_before": round(change.earlier_rate),
                "rate_after": round(evidence.rate),
            }
            words = storage_advice.rise(drive, change, evidence.rate, top)
            yield Advice(RISE, *words, keys, [change.day, round(evidence.rate)])
    if drive.is_short_lived and not is_quiet(SHORT_LIFESPAN):
        yield Advice(SHORT_LIFESPAN, *storage_advice.short_lifespan(drive, top), {}, None)
    if symptoms := drive.symptoms:
        known = memory.get(BAD_HEALTH, {}).get("about")
        worse = known is not None and any(n > known.get(name, 0) for name, n in symptoms.items())
        # A count that climbs all day must not bury the queue: one waiting rec is enough.
        waiting = any(BAD_HEALTH in rec.signals and rec.state.disposition is None for rec in recs)
        if not waiting and not is_quiet(BAD_HEALTH, worse=worse):
            yield Advice(BAD_HEALTH, *storage_advice.bad_health(drive), {}, symptoms)


def _write(round_: Round, drive: Drive, advice: Advice) -> None:
    workspace, key = round_.workspace, f"advised {drive.id}"
    keys = {"drive": drive.id, "signals_fired": [advice.signal], **advice.keys}
    new_rec(workspace, round_.report, STORAGE_DOOR, advice.title, advice.body, keys)
    with workspace.state.writing() as db:
        latest = {"day": day_of(workspace.now()), "about": advice.memory}
        remember(db, key, {**(recall(db, key) or {}), advice.signal: latest})


def _value(editor: Editor, outcome: Outcome, held: Held) -> None:
    if outcome.saving and held.state == outcome.rec.state:
        editor.write(held, held.state, "valued", {"outcome_value": round(outcome.saving.saved)})
