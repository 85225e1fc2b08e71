"""Preference drift: the weekly trends of each door's action rate and fit ratings."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from fenris.alerts.store import OpenAlerts
from fenris.core.conditions import AlertKind, Condition, door_condition, door_subject
from fenris.core.context import Context
from fenris.core.figures import count
from fenris.core.problems import Result
from fenris.drift.detector import (
    QUIET,
    DetectorLogic,
    DetectorTarget,
    Summary,
    quiet_summary,
    undecided,
)
from fenris.drift.rules.preference import PERIOD, PERIODS, Preference, Trend, preference
from fenris.drift.rules.states import Drift
from fenris.recs.reading import SLIDE
from fenris.recs.rules.action_rate import decided_within
from fenris.recs.rules.rec import ACTED, FITS, Disposition
from fenris.recs.section import Door, RecsSection
from fenris.recs.views.wording import FIT
from fenris.ui.document import (
    Block,
    Chart,
    Grid,
    Heading,
    Meaning,
    Span,
    Tone,
    line,
    muted,
    sparkline,
)

ACTION_RATE = (
    "Recs that you acted on, out of those acted on or skipped. Dismissed, snoozed and open recs "
    "are in neither part."
)
DIRECTIONS = {Drift.DECLINING: "falling", Drift.IMPROVING: "rising", Drift.STABLE: "stable"}
NOISE = "With so few recs, chance alone gives such trends. They raise no alert."


def _measure(context: Context) -> Result[dict[str, Preference]]:
    def memoized(door: Door) -> Preference:
        key, build = ("preference", door.name), partial(_preference, door, context.now)
        return context.memoized(key, (door.recs,), build, lambda _: context.now + SLIDE)

    return Result({door.name: memoized(door) for door in context[RecsSection].doors})


def _preference(door: Door, now: datetime) -> Preference:
    decided = decided_within(door.recs, now, PERIODS * PERIOD.days)
    answered = [rec for rec in decided if rec.state.disposition is not Disposition.DISMISSED]
    actions = [(rec.moment, rec.state.disposition in ACTED) for rec in answered]
    fits = [(rec.moment, rec.state.fit) for rec in decided if rec.state.fit]
    return preference(actions, fits, now)


def _conditions(by_door: dict[str, Preference], open_alerts: OpenAlerts) -> Iterator[Condition]:
    kind = AlertKind.PREFERENCE_DRIFT
    for door, found in by_door.items():
        if found.action_rate.is_alarming((kind, door_subject(door)) in open_alerts):
            fall = -100 * float(found.action_rate.slope or 0)
            text = f"the action rate is falling by {fall:.0f} points a week"
            yield door_condition(kind, door, text)
        elif found.action_rate.state is Drift.INSUFFICIENT_DATA:
            yield from undecided(open_alerts, kind, door_subject(door))


def _states(by_door: dict[str, Preference]) -> Iterator[tuple[DetectorTarget, str]]:
    for door, found in by_door.items():
        rate_alert = AlertKind.PREFERENCE_DRIFT, door_subject(door)
        for trend, about, alert in (
            (found.action_rate, f"{door}'s action rate", rate_alert),
            (found.fit, f"{door}'s fit", None),
        ):
            state = Drift.STABLE if trend.within_noise else trend.state
            yield DetectorTarget(about, f"the trend of {about}", alert), state


def _summaries(by_door: dict[str, Preference]) -> Iterator[Summary]:
    quiet, noisy = [], []
    for door, found in by_door.items():
        rate, fit = found.action_rate, found.fit
        if any(rate.counts + fit.counts) and rate.state in QUIET and fit.state in QUIET:
            is_stable = Drift.STABLE in (rate.state, fit.state)
            quiet.append(Drift.STABLE if is_stable else Drift.INSUFFICIENT_DATA)
        for trend, measure, top, slope in (
            (rate, "action rate", 1, _rate_slope(rate)),
            (fit, "fit ratings", max(FITS), _fit_slope(fit)),
        ):
            text = f"{door} {measure}"
            if trend.within_noise:
                noisy.append(f"{text} {DIRECTIONS[trend.state]}")
            elif trend.state not in QUIET:
                spark = sparkline(_means(trend), top)
                more = f"{slope}, over {PERIODS} weeks"
                alert = (AlertKind.PREFERENCE_DRIFT, door_subject(door)) if trend is rate else None
                yield Summary(text, _verdict(trend), more, door, f"/{measure}", spark, alert=alert)
    if noisy:
        text, verdict = "trends in your decisions", muted("may be chance")
        yield Summary(text, verdict, ", ".join(noisy), variant="/noise", brief="your trends")
    steady = f"action rate and fit ratings level over {PERIODS} weeks"
    yield from quiet_summary(quiet, "weekly trend", steady, "decisions in two different weeks")


def _meanings(by_door: dict[str, Preference], door: str | None) -> Iterator[Meaning]:
    yield "trend", f"How a door's action rate and fit ratings moved over the last {PERIODS} weeks."
    yield "action rate", ACTION_RATE
    yield "fit ratings", FIT
    if found := by_door.get(door or ""):
        over = f"over the last {PERIODS} weeks"
        if slope := _rate_slope(found.action_rate):
            recs = count(sum(found.action_rate.counts), "rec")
            yield slope, f"The trend of {door}'s action rate, in percentage points: {recs} {over}."
        if slope := _fit_slope(found.fit):
            yield (
                slope,
                f"The trend of its mean fit: {count(sum(found.fit.counts), 'rating')} {over}.",
            )
        yield "the bars", "One for each week, the newest on the right."
    yield "stable", "The rate moves by under 5 points a week, and the fit by under 0.05."
    yield "may be chance", NOISE


def _charts(by_door: dict[str, Preference], door: str) -> Iterator[Chart]:
    if door in by_door:
        labels = [f"{back} w ago" if back else "now" for back in reversed(range(PERIODS))]
        means = _means(by_door[door].action_rate, scale=100)
        yield Chart(f"{door}: action rate in %, for each 7 days", labels, means, bars=False)


def _blocks(by_door: dict[str, Preference]) -> Iterator[Block]:
    rows = []
    for door, found in by_door.items():
        rate, fit = found.action_rate, found.fit
        if recs := sum(rate.counts):
            rows.append((f"{door} action rate", str(recs), _rate_slope(rate), _verdict(rate)))
        if recs := sum(fit.counts):
            rows.append((f"{door} fit ratings", str(recs), _fit_slope(fit), _verdict(fit)))
    if rows:
        yield Heading(f"Trends in your decisions, over the last {PERIODS} weeks")
        yield Grid(("of", "recs", "trend", "state"), rows)
    if any(trend.within_noise for found in by_door.values() for trend in found):
        yield line(muted(NOISE))


def _means(trend: Trend, scale: int = 1) -> list[float | None]:
    return [None if mean is None else scale * float(mean) for mean in trend.means]


def _verdict(trend: Trend) -> Span:
    if trend.state is Drift.INSUFFICIENT_DATA:
        return muted("needs two weeks")
    if trend.within_noise:
        return muted(f"{DIRECTIONS[trend.state]}, may be chance")
    return Span(DIRECTIONS[trend.state], Tone.BAD if trend.state is Drift.DECLINING else Tone.GOOD)


def _rate_slope(trend: Trend) -> str:
    return "" if trend.slope is None else f"{100 * float(trend.slope):+.1f} points a week"


def _fit_slope(trend: Trend) -> str:
    return "" if trend.slope is None else f"{float(trend.slope):+.2f} of 5 a week"


LOGIC = DetectorLogic(
    measure=_measure,
    states=_states,
    summaries=_summaries,
    blocks=_blocks,
    meanings=_meanings,
    charts=_charts,
    conditions=_conditions,
)
