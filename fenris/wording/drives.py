"""A drive: its lifespan, how far to trust it, and who writes to it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from fenris.monitor.report.sections import Drive, Outcome, Report
from fenris.sources.sample import Source
from fenris.values import figures
from fenris.values.figures import GB, count, daily, percent, size
from fenris.values.times import DAY, date_of, moment_at
from fenris.wear.backtest import Question
from fenris.wear.confidence import RULES, Confidence, Effect, Fact
from fenris.wear.health import describe
from fenris.wear.regime import HabitChange, between, last_whole_day
from fenris.wear.writers import OTHERS, UNATTRIBUTED, Writer
from fenris.wording import outcomes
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
    bullet,
    joined,
    line,
    muted,
    sparkline,
    strong,
)
from fenris.wording.facts import fact_text

if TYPE_CHECKING:
    from fenris.monitor.report.backtest import Score

LEVELS = {
    Confidence.SUPPORTED: Span("● Supported", Tone.GOOD),
    Confidence.LIMITED: Span("◐ Limited", Tone.WARN),
    Confidence.UNAVAILABLE: Span("○ Unavailable", Tone.MUTED),
}
QUESTIONS = {
    Question.RATE_7: "the rate, 7 days on",
    Question.RATE_28: "the rate, 28 days on",
    Question.BYTES_TO_WEAR: "bytes to later wear",
    Question.TIME_TO_WEAR: "time to later wear",
}
MEANING = (
    "The lifespan is the time until the drive reaches its write endurance at the present habit. "
    "It is not a failure date."
)
TOP_WRITERS = 3
SPARK_DAYS = 90
CHART_DAYS = 120
ROOMY = 72
NOTABLE_SHARE = 0.1


def panel(report: Report, *, retired: bool = False) -> Panel:
    latest = {outcome.drive.id: outcome for outcome in reversed(report.outcomes)}
    shown = [drive for drive in report.drives if retired or not drive.retired]
    items = [Item(drive.id, _lines, (drive, latest.get(drive.id))) for drive in shown]
    if not report.settings.drives.sample:
        hint = "sampling is off; `fenris import` or a file in days/ adds one"
    elif report.sampled_at:
        hint = "no SSD found here; `fenris doctor` says why"
    else:
        hint = "none read yet; `fenris collect` takes a reading"
    return Panel("Drives", items, hint)


def _lines(drive: Drive, outcome: Outcome | None, *, width: int, expanded: bool) -> Iterator[Line]:
    yield headline(drive, width)
    yield from _health(drive)
    if not expanded:
        return
    yield line(*joined(_figures(drive, width)))
    if written := _daily_bytes(drive, min(width - 1, SPARK_DAYS)):
        yield line(*_spark(written, drive.projection.evidence.change), crop=True)
    if scenarios := _scenarios(drive, both=width >= ROOMY):
        yield line(*scenarios)
    yield from _facts(drive)
    if drive.writers.top:
        yield line(*_writers(drive, brief=width < ROOMY), hang=2)
    if outcome:
        yield from outcomes.brief(outcome)


def headline(drive: Drive, width: int) -> Line:
    days, level = drive.projection.lifespan_days, LEVELS[drive.projection.confidence]
    tone = Tone.BAD if drive.is_short_lived else Tone.STRONG
    long = "" if days is None else figures.lifespan(days)
    # The lifespan gives up its words before the name gives up its letters.
    fits = days in (None, 0) or len(drive.title) + len(long) + len(level.text) + 3 <= width
    lifespan = Span(f"{long if fits else long.removeprefix('about ')} ", tone)
    removed = muted(" (removed)") if drive.retired else None
    return line(strong(drive.title), removed, right=(lifespan if long else None, level), crop=True)


def _health(drive: Drive) -> Iterator[Line]:
    for symptom in drive.symptoms:
        yield bullet(
            Span(describe(symptom, drive.history.health), Tone.BAD), mark="▲", tone=Tone.BAD
        )


def _figures(drive: Drive, width: int) -> Iterator[Part]:
    history, rate = drive.history, drive.projection.evidence.rate
    yield None if rate is None else daily(rate)
    if history.lifetime_bytes is not None:
        yield f"{size(history.lifetime_bytes)} written"
    elif drive.since_boot is not None:
        yield f"{size(drive.since_boot)} written since boot"
    yield None if history.percent_used is None else f"{history.percent_used}% used"
    yield "healthy" if history.health and not drive.symptoms and (width >= 50 or not rate) else None


def _daily_bytes(drive: Drive, days: int) -> dict[int, float | None]:
    """The newest whole days. Today is left out: part of a day would look like a fall."""
    aggregates = drive.history.aggregates
    last = last_whole_day(aggregates, drive.projection.evidence.now // DAY)
    if last is None or last == aggregates[0].day:
        return {}
    first = max(aggregates[0].day, last - days + 1)
    known = {day.day: day.bytes for day in between(aggregates, first, last)}
    return {day: known.get(day) for day in range(first, last + 1)}


def _spark(written: Mapping[int, float | None], change: HabitChange | None) -> list[Part]:
    known = sorted(filter(None, written.values())) or [0]
    # A steady drive draws at half height, and so does not look like a busy one.
    bars = sparkline(written.values(), max(known[-1], 2 * known[len(known) // 2]))
    split = change.day - min(written) if change else 0
    if split <= 0:
        return [Span(bars, Tone.ACCENT)]
    return [muted(bars[:split]), muted("┊"), Span(bars[split:], Tone.ACCENT)]


def _scenarios(drive: Drive, *, both: bool) -> list[Part]:
    parts: list[Part] = []
    for days, rate, lifespan in drive.projection.scenarios:
        span = None if lifespan is None else figures.lifespan(lifespan, short=True)
        text = f"{span} at {daily(rate)}" if span and both else span or daily(rate)
        parts += [muted(f"{'   ' * bool(parts)}{days} d: "), text]
    return parts


def _facts(drive: Drive) -> Iterator[Line]:
    for fact in drive.projection.facts:
        grave = fact in (Fact.WEAR_AHEAD, Fact.PAST_ENDURANCE)
        tone = (
            Tone.WARN if grave else Tone.PLAIN if fact in RULES[Effect.UNAVAILABLE] else Tone.MUTED
        )
        yield bullet(Span(fact_text(fact, drive), tone))


def _writers(drive: Drive, *, brief: bool) -> list[Part]:
    label = "writers since boot: " if drive.writers.since_boot else "writers: "
    return [muted(label), *joined(_shares(drive.writers.top, NOTABLE_SHARE if brief else 0))]


def _shares(writers: Sequence[Writer], least: float = 0) -> list[str]:
    """The top writers, then the rest if it is over the `least` share. `~` marks an estimate."""
    total = sum(writer.bytes for writer in writers)
    named = [w for w in writers if w.name not in (OTHERS, UNATTRIBUTED)][:TOP_WRITERS]
    unknown = sum(writer.bytes for writer in writers if writer.name == UNATTRIBUTED)
    other = total - unknown - sum(writer.bytes for writer in named)
    rest = Writer("other", other), Writer(UNATTRIBUTED, unknown)
    shown = (*named, *(writer for writer in rest if writer.bytes > least * total))
    return [
        f"{w.name} {'~' * w.estimated}{percent(w.bytes / total)}"
        for w in shown
        if 200 * w.bytes >= total > 0
    ]


def detail(
    drive: Drive, report: Report, writers: Mapping[int, Sequence[Writer]], record: "Sequence[Score]"
) -> Page:
    blocks: list[Block] = [
        headline(drive, ROOMY),
        *_health(drive),
        line(*joined(_figures(drive, ROOMY))),
    ]
    if written := _daily_bytes(drive, CHART_DAYS):
        rate = drive.projection.evidence.rate
        labels = [f"{date_of(day):%b %d}" for day in written]
        values = [None if each is None else each / GB for each in written.values()]
        title = "GB written a day" + ("; the line is the headline rate" if rate else "")
        blocks.append(Chart(title, labels, values, float(rate / GB) if rate else None))
    blocks += [Heading(f"Confidence: {drive.projection.confidence.title()}"), *_facts(drive)]
    blocks += [
        line(muted(MEANING)),
        *_scenario_grid(drive),
        *_writer_blocks(drive, report, writers),
    ]
    for outcome in (outcome for outcome in report.outcomes if outcome.drive.id == drive.id):
        blocks += [Heading(f"After “{outcome.rec.title}”"), *outcomes.full(outcome)]
    if record:
        blocks += [Heading("How this drive's forecasts have done"), score_grid(record)]
    return Page(drive.title, [*blocks, Heading("About"), Grid(("", ""), list(about(drive)), 2)])


def _scenario_grid(drive: Drive) -> list[Block]:
    rows = [
        (f"the last {days} days", daily(rate), None if span is None else figures.lifespan(span))
        for days, rate, span in drive.projection.scenarios
    ]
    header = ("at the rate of", "rate", "lifespan" if any(row[2] for row in rows) else "")
    return [Heading("Scenarios"), Grid(header, rows)] if rows else []


def _writer_blocks(
    drive: Drive, report: Report, days: Mapping[int, Sequence[Writer]]
) -> list[Block]:
    top = drive.writers.top
    if not top:
        return []
    total = sum(writer.bytes for writer in top)
    rows = [(w.name, size(w.bytes), f"{'~' * w.estimated}{percent(w.bytes / total)}") for w in top]
    title = "Writers since boot" if drive.writers.since_boot else "Writers, last 7 days"
    blocks: list[Block] = [Heading(title), Grid(("program", "written", "share"), rows)]
    if any(writer.estimated for writer in top):
        blocks.append(line(muted("~ is an estimate: a process's counter does not name the drive.")))
    if report.blind_spot and any(writer.name == UNATTRIBUTED for writer in top):
        blocks.append(line(muted(f"Unattributed: {report.blind_spot}.")))
    by_day = [
        (
            str(date_of(day)),
            " · ".join(_shares(found)),
            size(sum(w.bytes for w in found)),
        )
        for day, found in sorted(days.items(), reverse=True)
    ]
    return [*blocks, Heading("Writers by day"), Grid(("", "", ""), by_day, 2)] if by_day else blocks


def score_grid(scores: "Sequence[Score]") -> Grid:
    rows = [
        (QUESTIONS[question], f"{n:,}", percent(error), None if other is None else percent(other))
        for question, n, error, other in scores
    ]
    return Grid(("median error in", "forecasts", "Fenris", "lifetime average"), rows)


def about(drive: Drive) -> Iterator[tuple[Part, Part]]:
    history, evidence = drive.history, drive.projection.evidence
    health = history.health[-1][1] if history.health else None
    rating, field, left = evidence.rating, evidence.field, evidence.baseline
    is_place = drive.source is not Source.IMPORT
    values = {
        "id": drive.id,
        "model": drive.model,
        "serial": drive.serial,
        "where": " ".join(filter(None, (drive.host, drive.path))) if is_place else None,
        "source": "; ".join(filter(None, (drive.source, drive.advice))),
        "newest data": f"{moment_at(history.newest or 0):%Y-%m-%d %H:%M} UTC",
        "history": count(round(sum(day.span for day in history.aggregates) / DAY), "day"),
        "rating": rating and f"{size(rating.bytes)} ({rating.source or 'no source given'})",
        "field endurance": field
        and f"{size(field.median)}; the middle half of {field.reports} drives lie between "
        f"{size(field.low_quartile)} and {size(field.high_quartile)}",
        "left to write": left
        and left.remaining is not None
        and f"{size(left.remaining)} ({left.kind})",
        "before resets": history.carry and size(history.carry),
        "spare blocks": health and health.spare_threshold and f"{health.spare}%",
        "media errors": health and health.media_errors is not None and f"{health.media_errors:,}",
    }
    return ((muted(name), str(value)) for name, value in values.items() if value)
