"""The drift panel: what stands out gets a line, and each detector's quiet rest shares one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from fenris.drift.embedding import CHUNKS_NEEDED, RELIABLE_FROM_CHUNKS, SHIFTED_ABOVE, Shift
from fenris.drift.predictions import (
    DRIFTING_FROM,
    GRID_DAYS,
    RECENT_NEEDED,
    TOTAL_NEEDED,
    Accuracy,
    Errors,
    Model,
)
from fenris.drift.preference import PERIODS, Trend
from fenris.drift.states import Drift
from fenris.monitor.report.sections import Door, Report
from fenris.recs.rec import FITS
from fenris.values.figures import count, percent, significant
from fenris.wording import lift
from fenris.wording.document import (
    Block,
    Chart,
    Grid,
    Heading,
    Item,
    Line,
    Page,
    Panel,
    Part,
    Span,
    Tone,
    line,
    muted,
    sparkline,
)

QUIET = (Drift.STABLE, Drift.INSUFFICIENT_DATA)
LABEL_WIDTH = len("preference ")
ALIGNED_FROM = 44


class Detector(StrEnum):
    MODEL = "model"
    PREFERENCE = "preference"
    CORPUS = "corpus"
    CAUTION = "caution"


class Topic(NamedTuple):
    """What a line of the panel is about."""

    detector: Detector | None = None
    about: str | None = None  # one model or door


# Where room is short, the other detectors' lines say what they are without a label.
LABELLED = (Detector.CORPUS, Detector.CAUTION)
INPUTS = {
    Detector.MODEL: "predictions.csv",
    Detector.PREFERENCE: "decided recs",
    Detector.CORPUS: "embeddings/",
    Detector.CAUTION: "verdicts.jsonl",
}


def panel(report: Report) -> Panel:
    found = {
        Detector.MODEL: list(_models(report.accuracy)) if report.accuracy else [],
        Detector.PREFERENCE: list(_preferences(report.doors)),
        Detector.CORPUS: list(_corpora(report.doors)),
        Detector.CAUTION: [_item(Detector.CAUTION, None, *lift.summary(report.lift))]
        if report.lift
        else [],
    }
    items = [item for some in found.values() for item in some]
    unfed = ", ".join(INPUTS[detector] for detector, some in found.items() if not some)
    if items and unfed:
        items.append(Item("/unfed", _unfed, (Topic(), unfed)))
    return Panel(
        "Drift", items, "add predictions.csv, verdicts.jsonl or embeddings/, or decide recs"
    )


def _item(
    detector: Detector, about: str | None, text: str, verdict: Span, more: str = "", spark: str = ""
) -> Item:
    return Item(
        f"{detector}/{about or ''}", _lines, (Topic(detector, about), text, verdict, more, spark)
    )


def _lines(
    topic: Topic,
    text: str,
    verdict: Span,
    more: str,
    spark: str,
    *,
    width: int,
    expanded: bool,
) -> Iterator[Line]:
    detector, wide = topic.detector, width >= ALIGNED_FROM
    label = f"{detector} ".ljust(LABEL_WIDTH) if wide else f"{detector} " * (detector in LABELLED)
    if not wide and detector is Detector.CAUTION:
        text, more = "", f"{text}: {more}"
    drawn = Span(f" {spark}", Tone.ACCENT) if spark else None
    yield line(muted(label), text, drawn, right=(verdict,), hang=2)
    if expanded and more:
        indent = LABEL_WIDTH if wide else 2
        yield line(" " * indent, muted(more), hang=indent)


def _unfed(_: Topic, unfed: str, *, width: int, expanded: bool) -> Iterator[Line]:
    yield line(muted(f"no input: {unfed}"), crop=not expanded, hang=2)


def _quiet(detector: Detector, states: Sequence[Drift], noun: str, needs: str) -> Iterator[Item]:
    counts = Counter(states)
    stable, lacking = counts[Drift.STABLE], counts[Drift.INSUFFICIENT_DATA]
    if stable:
        more = f"{lacking} more with too little data" if lacking else ""
        yield _item(detector, None, count(stable, noun), Span("stable", Tone.GOOD), more)
    elif lacking:
        yield _item(
            detector, None, count(lacking, noun), muted("too little data"), f"needs {needs}"
        )


def _models(accuracy: Accuracy) -> Iterator[Item]:
    drifting = [model for model in accuracy.models if model.state is Drift.DRIFTING]
    for model in sorted(drifting, key=lambda model: -(model.ratio or 0)):
        errors = f"error {_mape(model.recent)} in 30 days, {_mape(model.all_time)} over all"
        verdict = Span(f"{model.ratio:.1f}x drifting", Tone.BAD)
        yield _item(Detector.MODEL, str(model.key), str(model.key), verdict, errors)
    needs = f"{RECENT_NEEDED} rows in 30 days, and {TOTAL_NEEDED} in all"
    yield from _quiet(Detector.MODEL, [model.state for model in accuracy.models], "model", needs)


def _preferences(doors: Sequence[Door]) -> Iterator[Item]:
    quiet, noisy = [], []
    for door in (door for door in doors if any(any(t.counts) for t in door.preference)):
        states = {trend.state for trend in door.preference}
        if states.issubset(QUIET):
            quiet.append(Drift.STABLE if Drift.STABLE in states else Drift.INSUFFICIENT_DATA)
        for name, trend, top in zip(("", " fit"), door.preference, (1, FITS[-1]), strict=True):
            if trend.within_noise:
                noisy.append(f"{door.name}{name} {trend.state}")
            elif trend.state not in QUIET:
                spark = sparkline(
                    (None if mean is None else float(mean) for mean in trend.means), top
                )
                more = f"{'mean fit' if name else 'action rate'} {_slope(trend, top)}"
                item = _item(
                    Detector.PREFERENCE, door.name, door.name + name, _trend(trend), more, spark
                )
                yield item._replace(key=item.key + name)
    if noisy:
        item = _item(
            Detector.PREFERENCE,
            None,
            count(len(noisy), "trend"),
            muted("within noise"),
            ", ".join(noisy),
        )
        yield item._replace(key="/noise")
    yield from _quiet(Detector.PREFERENCE, quiet, "door", "decisions in two different weeks")


def _corpora(doors: Sequence[Door]) -> Iterator[Item]:
    for door in doors:
        if shift := door.shift:
            distance = "" if shift.distance is None else f" {shift.distance:.2f}"
            yield _item(
                Detector.CORPUS, door.name, door.name + distance, _shift(shift), _chunks(shift)
            )


def _trend(trend: Trend) -> Span:
    if trend.state is Drift.INSUFFICIENT_DATA:
        return muted("needs two weeks")
    if trend.within_noise:
        return muted(f"{trend.state}, within noise")
    return Span(trend.state, Tone.BAD if trend.state is Drift.DECLINING else Tone.GOOD)


def _slope(trend: Trend, top: int) -> str:
    if trend.slope is None:
        return ""
    return (
        f"{float(trend.slope):+.2f} a week"
        if top > 1
        else f"{100 * float(trend.slope):+.1f} points a week"
    )


def _shift(shift: Shift) -> Span:
    if shift.state is Drift.INSUFFICIENT_DATA:
        return muted("too little data")
    tone = Tone.BAD if shift.state is Drift.SHIFTED else Tone.GOOD
    return Span(shift.state + ", few chunks" * shift.is_thin, tone)


def _chunks(shift: Shift) -> str:
    counted = f"{count(shift.recent, 'chunk')} in 7 days against {shift.earlier} before"
    if min(shift.recent, shift.earlier) < CHUNKS_NEEDED:
        return f"{counted}; needs {CHUNKS_NEEDED} of each"
    return f"{counted}; a mean is zero" if shift.distance is None else counted


def _mape(errors: Errors) -> str:
    return "" if errors.mape is None else f"{significant(100 * errors.mape, 3)}%"


def detail(topic: Topic, report: Report) -> Page:
    detector, about = topic
    if detector is None:
        rows = [(name.value, source) for name, source in INPUTS.items()]
        more = line(muted("Put these in the workspace; docs/drift.md gives their columns."))
        return Page("Drift", [Grid(("detector", "reads"), rows, 2), line(), more])
    blocks: list[Block] = []
    if detector is Detector.MODEL and report.accuracy:
        for model in (model for model in report.accuracy.models if str(model.key) == about):
            blocks.append(_error_chart(model))
        blocks += accuracy_blocks(report.accuracy)
    elif detector is Detector.PREFERENCE:
        for door in (door for door in report.doors if door.name == about):
            blocks.append(_preference_chart(door))
        blocks += preference_blocks(report.doors)
    elif detector is Detector.CORPUS:
        blocks += corpus_blocks(report.doors)
    elif report.lift:
        blocks += lift.blocks(report.lift)
    return Page(f"Drift: {detector}", blocks)


def _error_chart(model: Model) -> Chart:
    windows = {"all": model.all_time} | {f"{d} d": model.grid[d] for d in reversed(GRID_DAYS)}
    values = [None if errors.mape is None else 100 * errors.mape for errors in windows.values()]
    title = f"{model.key}: mean error in %; the line is {DRIFTING_FROM}x that of all rows"
    return Chart(title, list(windows), values, DRIFTING_FROM * (values[0] or 0))


def _preference_chart(door: Door) -> Chart:
    means = [
        None if mean is None else 100 * float(mean) for mean in door.preference.action_rate.means
    ]
    labels = [f"-{back} w" if back else "now" for back in reversed(range(PERIODS))]
    return Chart(f"{door.name}: action rate in %, for each 7 days", labels, means, bars=False)


def accuracy_blocks(accuracy: Accuracy) -> Iterator[Block]:
    def state(model: Model) -> Span:
        if model.ratio is None:
            no_error = model.all_time.mape == 0
            return muted("no error at all" if no_error else "too few rows")
        return Span(
            f"{model.ratio:.2f}x {model.state}", Tone.GOOD if model.state in QUIET else Tone.BAD
        )

    def cell(errors: Errors) -> Part:
        if errors.rmse is None:
            return None
        return f"{_mape(errors)} {significant(errors.rmse, 3)} ({errors.rows})"

    models = sorted(accuracy.models, key=lambda model: -(model.ratio or 0))
    yield Heading(
        f"Model drift: 30 days' error over that of all rows; {DRIFTING_FROM}x is drifting"
    )
    rows = [
        (
            str(m.key),
            _mape(m.recent),
            _mape(m.all_time),
            f"{m.recent.rows} of {m.all_time.rows}",
            state(m),
        )
        for m in models
    ]
    yield Grid(("model", "30 days", "all", "rows", "state"), rows)
    yield Heading("Errors: MAPE, RMSE and (rows)")
    cells = [(str(m.key), *(cell(m.grid[days]) for days in GRID_DAYS)) for m in models]
    yield Grid(("model", *(f"{days} days" for days in GRID_DAYS)), cells)
    hits = [
        (
            str(hit.key),
            hit.interval,
            f"{hit.correct} of {hit.directed}",
            percent(hit.rate),
            f"{100 * hit.bounds[0]:.0f}–{percent(hit.bounds[1])}",
        )
        for hit in accuracy.hit_rates
        if hit.rate is not None and hit.bounds
    ]
    yield Heading("Right about the direction, among the newest 30")
    header = ("model", "interval", "right", "hit rate", "95%")
    yield Grid(header, hits, 2) if hits else line(muted("a direction needs a baseline column"))
    if accuracy.unevaluated or accuracy.not_positive:
        waiting, bad = count(accuracy.unevaluated, "row"), f"{accuracy.not_positive:,}"
        yield from (
            line(),
            line(muted(f"left out: {waiting} with no actual yet, {bad} with one of 0 or less")),
        )


def preference_blocks(doors: Sequence[Door]) -> Iterator[Block]:
    rows = [
        (f"{door.name} {name}", str(sum(trend.counts)), _slope(trend, top), _trend(trend))
        for door in doors
        for name, trend, top in zip(
            ("action rate", "fit"), door.preference, (1, FITS[-1]), strict=True
        )
        if any(trend.counts)
    ]
    if rows:
        yield Heading(f"Preference drift, over the last {PERIODS} weeks")
        yield Grid(("door", "recs", "slope", "state"), rows)
    if any(trend.within_noise for door in doors for trend in door.preference):
        yield line(
            muted("Within noise: with so few recs, chance gives such slopes. It raises no alert.")
        )


def corpus_blocks(doors: Sequence[Door]) -> Iterator[Block]:
    rows = [
        (
            door.name,
            str(s.recent),
            str(s.earlier),
            None if s.distance is None else f"{s.distance:.3f}",
            _shift(s),
        )
        for door in doors
        if (s := door.shift)
    ]
    if rows:
        yield Heading("Embedding shift: the last 7 days' chunks against the 28 days before")
        yield Grid(("door", "recent", "earlier", "distance", "state"), rows)
        limits = (
            f"Above {SHIFTED_ABOVE} is shifted. With under {RELIABLE_FROM_CHUNKS} chunks on a side"
        )
        yield line(muted(f"{limits}, chance alone can come near that."))
