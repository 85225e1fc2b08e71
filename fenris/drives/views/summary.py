"""The lines of a drive's summary: its name and lifespan, its daily writes, and its writers."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from fenris.core import figures
from fenris.core.figures import daily, percent
from fenris.core.times import DAY
from fenris.drives.drive import Drive
from fenris.drives.origin import Source, is_behind_controller
from fenris.drives.rules.confidence import RULES, Confidence, Fact, FactEffect
from fenris.drives.section import DrivesSection
from fenris.drives.views.facts import fact_text
from fenris.series.regime import between, last_whole_day
from fenris.ui.document import Line, Part, Span, Tone, bullet, joined, line, muted, sparkline
from fenris.ui.layout import cut, first_fitting, length, plain
from fenris.writers.rules.shares import OTHERS, UNATTRIBUTED, BlindSpot, Writer

LEVELS = {
    Confidence.SUPPORTED: Span("● Supported", Tone.GOOD),
    Confidence.LIMITED: Span("◐ Limited", Tone.WARN),
    Confidence.UNAVAILABLE: Span("○ Unavailable", Tone.MUTED),
}
TOP_WRITERS = 3
SPARK_DAYS = 120
LARGE_SHARE = 0.2
ROOMY = 72
NOTABLE_SHARE = 0.1
SMALLEST_SHARE = 0.005  # less would read as 0%
GRAVE_FACTS = (Fact.WEAR_AHEAD, Fact.PAST_ENDURANCE)

MOST_MOUNT_POINTS = 3
SHORTEST_NAME = 6


def headline(drive: Drive, width: int) -> Line:
    """Return the drive's name with its lifespan and its level of confidence."""
    days, level = drive.projection.lifespan_days, LEVELS[drive.projection.confidence]
    lifespan = None
    if days is not None:
        text = f"{figures.lifespan(days)} "
        # The lifespan gives up its words before the name gives up its letters.
        if len(f"{drive.title}  {text}{level.text}") > width:
            text = text.removeprefix("about ")
        lifespan = Span(text, Tone.BAD if drive.is_short_lived else Tone.STRONG)
    return first_line(drive, (lifespan, level), width)


def fits_beside_name(drive: Drive, text: str, width: int) -> bool:
    removed = " (removed)" if drive.retired else None
    return length(line(drive.title, removed, "  ", text).left) <= width


def health_lines(drive: Drive) -> Iterator[Line]:
    for finding in drive.symptoms.values():
        text = Span(finding.text, Tone.BAD)
        yield bullet(text, mark="▲", tone=Tone.BAD)


def daily_bytes(drive: Drive, days: int) -> dict[int, float | None]:
    """Return the bytes of the newest whole days. Part of today would look like a fall."""
    aggregates = drive.history.aggregates
    last = last_whole_day(aggregates, drive.projection.evidence.now // DAY)
    if last is None or last == aggregates[0].day:
        return {}
    first = max(aggregates[0].day, last - days + 1)
    known = {day.day: day.bytes for day in between(aggregates, first, last)}
    return {day: known.get(day) for day in range(first, last + 1)}


def bar_lines(drive: Drive, width: int, rows: int) -> Iterator[Line]:
    written = daily_bytes(drive, min(width - 1, SPARK_DAYS))
    if not written:
        return
    known = sorted(filter(None, written.values())) or [0]
    # A steady drive draws at half height, and so does not look like a busy one.
    top = max(known[-1], 2 * known[len(known) // 2])
    change = drive.projection.evidence.change
    split = max(0, change.day - min(written)) if change else 0
    for row in reversed(range(rows)):
        bars = sparkline(written.values(), top, row, rows)
        if bars.strip():
            earlier = muted(f"{bars[:split]}┊") if split else None
            yield line(earlier, Span(bars[split:], Tone.ACCENT), crop=True)


def scenario_line(drive: Drive, width: int) -> Line:
    full: list[Part] = []
    brief: list[Part] = []
    for days, rate, lifespan in drive.projection.scenarios:
        label = muted(f"   {days} d: " if full else f"{days} d: ")
        span = None if lifespan is None else figures.lifespan(lifespan, short=True)
        full += [label, f"{span} at {daily(rate)}" if span else daily(rate)]
        brief += [label, span or daily(rate)]
    choices = line(muted("as in the last "), *full), line(*full), line(*brief)
    return first_fitting(choices, width) or choices[-1]


def fact_lines(drive: Drive, facts: Sequence[Fact]) -> Iterator[Line]:
    for fact in facts:
        tone = Tone.PLAIN if fact in RULES[FactEffect.UNAVAILABLE] else Tone.MUTED
        yield bullet(Span(fact_text(fact, drive), Tone.WARN if fact in GRAVE_FACTS else tone))


def names_a_writer(drive: Drive) -> bool:
    """Return whether any named program has a share of the drive's writes worth showing."""
    total = sum(writer.bytes for writer in drive.writers.top)
    named = (writer for writer in drive.writers.top if writer.name != UNATTRIBUTED)
    return any(writer.bytes > SMALLEST_SHARE * total for writer in named)


def writer_line(drive: Drive, width: int) -> Line:
    label = "writers since boot: " if drive.writers.since_boot else "writers: "
    least = NOTABLE_SHARE if width < ROOMY else 0
    choices = [
        line(muted(label), *joined(writer_shares(drive.writers.top, least, names)), hang=2)
        for names in range(TOP_WRITERS, 0, -1)
    ]
    # Fewer names, if that keeps it to one row.
    return first_fitting(choices, width) or choices[0]


def writer_shares(writers: Sequence[Writer], least: float, names: int) -> list[str]:
    """Return the shares of the top `names` writers, then the rest's if it is over `least`."""
    total = sum(writer.bytes for writer in writers)
    named = [w for w in writers if w.name not in (OTHERS, UNATTRIBUTED)][:names]
    unknown = sum(writer.bytes for writer in writers if writer.name == UNATTRIBUTED)
    other = total - unknown - sum(writer.bytes for writer in named)
    rest = Writer("other", other), Writer(UNATTRIBUTED, unknown)
    shown = [*named, *(writer for writer in rest if writer.bytes > least * total)]
    return [
        f"{w.name} {share(w, total)}" for w in shown if total and w.bytes / total >= SMALLEST_SHARE
    ]


def share(writer: Writer, total: int) -> str:
    return ("~" if writer.estimated else "") + percent(writer.bytes / total)


def blind_spot_of(drive: Drive, section: DrivesSection) -> BlindSpot | None:
    """Return why some writes have no writer, if there are enough to be worth a remedy."""
    top = drive.writers.top
    unattributed = sum(writer.bytes for writer in top if writer.name == UNATTRIBUTED)
    is_large = unattributed > LARGE_SHARE * sum(writer.bytes for writer in top)
    return section.writers.blind_spot if is_large else None


def first_line(
    drive: Drive, right: Sequence[Part], width: int, kind: str | None = None, *, placed: bool = True
) -> Line:
    """Return the drive's name and location, with `right` at the end of the line.

    As room runs short the mount points go, then the device, then letters of the model. What tells
    the drive from another of its model always stays.
    """
    remarks = ", ".join(filter(None, (kind, "removed" if drive.retired else None)))
    remark = f" ({remarks})" if remarks else ""
    beside = length(line(*right).left)
    room = width - (beside + 1 if beside else 0) - len(remark)
    name = _name(drive, room)
    fitting = (each for each in places(drive) if cell_len(f"{name}  {each} ") <= room)
    place = next(fitting, None) if placed else None
    parts = Span(name, Tone.PLAIN if kind else Tone.STRONG), muted(remark)
    return line(*parts, muted(f"  {place}") if place else None, right=right, crop=True)


def whereabouts(drive: Drive) -> list[str]:
    """Return the drive's device and mount points, or nothing if its path is only a file."""
    if not drive.path or drive.retired or drive.source in (Source.IMPORT, Source.DAY_FILE):
        return []
    return [drive.path, *drive.mount_points]


def places(drive: Drive) -> Iterator[str]:
    """Yield the ways to name the drive's device and mount points, the longest first."""
    if not (known := whereabouts(drive)):
        return
    device, *points = known
    name = device.removeprefix("/dev/")
    for shown in range(min(len(points), MOST_MOUNT_POINTS), 0, -1):
        more = f" +{len(points) - shown}" if len(points) > shown else ""
        yield f"{name} at {', '.join(points[:shown])}{more}"
    yield name
    if is_behind_controller(name):
        yield name.partition("[")[2].removesuffix("]")


def says_where(first: Line, drive: Drive) -> bool:
    """Return whether the drive's first line had room for the longest of its `places`."""
    return plain(first.left).endswith(f"  {next(places(drive), '')}")


def _name(drive: Drive, room: int) -> str:
    if drive.mark is None or cell_len(drive.title) <= room:
        return drive.title
    mark = f" ({drive.mark})"
    return cut(drive.title.rpartition(" (")[0], max(SHORTEST_NAME, room - cell_len(mark))) + mark
