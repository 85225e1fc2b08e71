"""The views that span subjects: the header, the problems, and what `fenris status` prints."""

from collections.abc import Iterator, Mapping, Sequence

from fenris.alerts.section import AlertsSection
from fenris.alerts.views import alert_items
from fenris.core import figures
from fenris.core.figures import count
from fenris.core.problems import Problem
from fenris.core.report import Report
from fenris.core.times import iso
from fenris.drift.panel import drift_panel
from fenris.drift.section import CAUTION, CORPUS, MODEL, DriftSection
from fenris.drives.section import DrivesSection
from fenris.drives.views.outlook import first_look_years, likely_years
from fenris.drives.views.panel import drives_panel
from fenris.drives.views.summary import LEVELS
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.recs.section import RecsSection
from fenris.recs.views.queue import recs_panel
from fenris.review.section import ReviewSection
from fenris.review.views.advice import UnlockItem
from fenris.ui.document import (
    Block,
    Heading,
    Line,
    Page,
    Part,
    Span,
    Tone,
    bullet,
    joined,
    line,
    muted,
    spans,
    strong,
)
from fenris.ui.layout import plain
from fenris.ui.panel import Item, Panel
from fenris.value.section import ValueSection
from fenris.value.views.panel import doors_panel

RECS_IN_STATUS = 20


def header(report: Report, keys: Mapping[str, str] | None = None) -> Line:
    """Return the top line. The monitor passes its `keys`, so that the line says what to press."""
    drives = report[DrivesSection]
    name = Span("fenris ", Tone.ACCENT), Span("DEMO ", Tone.WARN) if report.settings.demo else None
    if report.settings.demo:
        state = "generated data"
    elif report.as_of:
        state = f"as of {iso(report.now)}"
    else:
        state = " · ".join(filter(None, (_sampled(report), "watching" if keys else None)))
    present = sum(not drive.retired for drive in (*drives.ssds, *drives.hard_disks))
    counts = joined([count(present, "drive") if present else None, *_waiting(report, keys)])
    return line(*name, " ", *counts, right=[muted(state)], crop=True)._replace(drop_right=True)


def _waiting(report: Report, keys: Mapping[str, str] | None = None) -> Iterator[Part]:
    """Yield the counts of what waits for the user: open recs, alerts and problems."""

    def key(action: str) -> str:
        return f" ({keys[action]})" if keys else ""

    if has_recs(report):
        yield count(report[RecsSection].queue.open, "open rec")
    if alerts := report[AlertsSection].unacknowledged:
        yield Span(count(len(alerts), "alert") + key("alerts"), Tone.BAD)
    if report.problems:
        yield Span(count(len(report.problems), "problem") + key("problems"), Tone.WARN)


def _sampled(report: Report) -> str | None:
    if (sampled_at := report[DrivesSection].sampled_at) is None:
        return None
    at = sampled_at.astimezone()
    is_today = at.date() == report.now.astimezone().date()
    return f"sampled {at:%H:%M}" if is_today else f"sampled {at:%b %d %H:%M}"


def notice(text: str, key: str | None = None) -> Line:
    """Return a notice's line. Given the key that shows all of it, the line is cut to one row."""
    hint = [muted(f" ({key})")] if key else []
    return line(Span(f"◆ {text}", Tone.WARN), right=hint, hang=2, crop=bool(key))


def has_advice(report: Report) -> bool:
    """Return whether the workspace holds more than drives and Fenris's own recs about them."""
    doors, drift = report[RecsSection].doors, report[DriftSection]
    has_own_recs = any(door.recs for door in doors if door.name != STORAGE_DOOR)
    return has_own_recs or bool(drift[MODEL] or drift[CORPUS] or drift[CAUTION])


def has_recs(report: Report) -> bool:
    return any(door.recs for door in report[RecsSection].doors)


def advice_panels(report: Report) -> tuple[Panel, Panel]:
    """Return the panels of the action rate and of drift, empty for a user with only drives."""
    doors, drift = doors_panel(report[ValueSection]), drift_panel(report[DriftSection])
    review = report[ReviewSection]
    if review.unlock.applies and doors.items:
        doors = doors._replace(items=[*doors.items, UnlockItem(review.unlock, review.advice)])
    if has_advice(report) or any(door.name != STORAGE_DOOR for door in report[ValueSection].doors):
        return doors, drift
    return doors._replace(items=()), drift._replace(items=())


def live_title(report: Report, is_paused: bool, is_filtered: bool) -> str:
    parts = ["Writing now"]
    if report.settings.demo:
        parts.append("generated")
    if is_paused:
        parts.append("paused")
    elif not report.as_of:
        parts.append(f"every {report.settings.drives.live_seconds:g} s")
    return " · ".join([*parts, "filtered"] if is_filtered else parts)


def hints(report: Report) -> Iterator[Line]:
    """Yield a line for each panel that has no data, in the half of Fenris that is in use."""
    drives = report[DrivesSection]
    if report.settings.drives.sample and not (drives.ssds or drives.hard_disks):
        yield folded(drives_panel(drives))
    if has_advice(report):
        if not has_recs(report):
            yield folded(recs_panel(report[RecsSection]))
        if not (drift := drift_panel(report[DriftSection])).items:
            yield folded(drift)


def folded(panel: Panel) -> Line:
    """Return the one line that stands for an empty panel, and says how to give it data."""
    return line(muted(f"{panel.title.partition(' ·')[0]:<7}"), muted(panel.hint), hang=7, crop=True)


def problem(found: Problem, root: str) -> Line:
    place = found.file.removeprefix(f"{root}/") + ("" if found.line is None else f":{found.line}")
    return bullet(strong(place), f": {found.message}", mark="!", tone=Tone.WARN)


def problems(report: Report) -> Page:
    blocks: list[Block] = []
    if report.notices:
        blocks += [Heading("Notices"), *map(notice, report.notices)]
    if report.problems:
        blocks.append(Heading(f"Problems in {report.root}"))
        blocks += [problem(found, report.root) for found in report.problems]
    return Page("Problems", blocks or [line("No problems: every file was read in full.")])


def welcome(report: Report, demo_key: str) -> list[Block]:
    panels = (
        drives_panel(report[DrivesSection]),
        recs_panel(report[RecsSection]),
        drift_panel(report[DriftSection]),
    )
    return [
        line(strong("Nothing to show yet."), " Each panel appears as soon as it has data."),
        line(),
        *(folded(panel)._replace(crop=False) for panel in panels),
        line(),
        line(Span(demo_key, Tone.ACCENT), " shows what Fenris does, on generated data."),
    ]


def status(report: Report, width: int) -> Iterator[Block]:
    """Yield all that `fenris status` prints."""

    def listed(items: Sequence[Item]) -> list[Line]:
        return [each for item in items for each in item.lines(width, expanded=True)]

    yield header(report)._replace(crop=False)
    yield from map(notice, report.notices)
    if alerts := [i for i in alert_items(report[AlertsSection]) if not i.condition.acknowledged]:
        yield Heading("Alerts")
        yield from listed(alerts)
    ssds = report[DrivesSection].ssds
    drives = drives_panel(report[DrivesSection], removed=True)
    recs = recs_panel(report[RecsSection])
    doors, drift = advice_panels(report)
    for number, item in enumerate(drives.items):
        # The hard disks' lines stand together.
        if number <= len(ssds):
            yield line() if number else Heading(drives.title)
        yield from listed([item])
    if any(d.projection.lifespan_days or first_look_years(d) for d in ssds):
        yield line(muted("A lifespan is the time to the write endurance, not a failure date."))
    if recs.items:
        yield Heading(recs.title)
        yield from listed(recs.items[:RECS_IN_STATUS])
    if len(recs.items) > RECS_IN_STATUS:
        yield line(muted("… `fenris rec list` shows them all"))
    for panel in (doors, drift):
        if panel.items:
            yield Heading(panel.title)
            yield from listed(panel.items)
    is_empty = not any(panel.items for panel in (drives, recs, doors, drift))
    if lines := list(map(folded, (drives, recs, drift)) if is_empty else hints(report)):
        yield line()
        yield from (each._replace(crop=False) for each in lines)
    if report.problems:
        yield Heading("Problems")
        yield from (problem(found, report.root) for found in report.problems)


def one_line(report: Report) -> str:
    """Return the line for a status bar: the most urgent drive, and what waits for the user."""
    parts = list(_waiting(report))
    if drive := next((drive for drive in report[DrivesSection].ssds if not drive.retired), None):
        days, level = drive.projection.lifespan_days, LEVELS[drive.projection.confidence]
        said = "no lifespan yet"
        if days is not None:
            said = f"{figures.lifespan(days)} {level.text}"
            if drive.range and (years := likely_years(drive.range)):
                said += f", likely {years}"
        elif years := first_look_years(drive):
            said = f"at a first look, likely {years}"
        parts.insert(0, f"{drive.title}: {said}")
    return plain(spans(*joined(parts))) or "nothing to show yet"
