"""Preference drift in words, a table and a chart."""

from collections.abc import Iterator

from fenris.core.conditions import AlertKind, door_subject
from fenris.core.figures import count
from fenris.drift.rules.preference import PERIODS, Preference, Trend
from fenris.drift.rules.states import Drift
from fenris.drift.views.view import QUIET, Summary, Wording, quiet_summary
from fenris.recs.rules.rec import FITS
from fenris.recs.views.meanings import FIT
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
from fenris.value.views.meanings import ACTION_RATE

STATES = {Drift.DECLINING: "falling", Drift.IMPROVING: "rising", Drift.STABLE: "stable"}
NOISE = "With so few recs, chance alone gives such trends. They raise no alert."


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
                noisy.append(f"{text} {STATES[trend.state]}")
            elif trend.state not in QUIET:
                spark = sparkline(_means(trend), top)
                more = f"{slope}, over {PERIODS} weeks"
                alert = (AlertKind.PREFERENCE_DRIFT, door_subject(door)) if trend is rate else None
                yield Summary(text, _state(trend), more, door, f"/{measure}", spark, alert=alert)
    if noisy:
        text, verdict = "trends in your decisions", muted("may be chance")
        yield Summary(text, verdict, ", ".join(noisy), variant="/noise", brief="your trends")
    steady = f"action rate and fit ratings level over {PERIODS} weeks"
    yield from quiet_summary(quiet, "weekly trend", steady, "decisions in two different weeks")


def _meanings(by_door: dict[str, Preference], door: str | None) -> Iterator[Meaning]:
    yield "trend", f"How an area's action rate and fit ratings moved over the last {PERIODS} weeks."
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
            rows.append((f"{door} action rate", str(recs), _rate_slope(rate), _state(rate)))
        if recs := sum(fit.counts):
            rows.append((f"{door} fit ratings", str(recs), _fit_slope(fit), _state(fit)))
    if rows:
        yield Heading(f"Trends in your decisions, over the last {PERIODS} weeks")
        yield Grid(("of", "recs", "trend", "state"), rows)
    if any(trend.within_noise for found in by_door.values() for trend in found):
        yield line(muted(NOISE))


def _means(trend: Trend, scale: int = 1) -> list[float | None]:
    return [None if mean is None else scale * float(mean) for mean in trend.means]


def _state(trend: Trend) -> Span:
    if trend.state is Drift.INSUFFICIENT_DATA:
        return muted("needs two weeks")
    if trend.within_noise:
        return muted(f"{STATES[trend.state]}, may be chance")
    return Span(STATES[trend.state], Tone.BAD if trend.state is Drift.DECLINING else Tone.GOOD)


def _rate_slope(trend: Trend) -> str:
    return "" if trend.slope is None else f"{100 * float(trend.slope):+.1f} points a week"


def _fit_slope(trend: Trend) -> str:
    return "" if trend.slope is None else f"{float(trend.slope):+.2f} of 5 a week"


WORDING = Wording(_summaries, _blocks, _meanings, _charts)
