"""The drives panel."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.section import DrivesSection
from fenris.drives.views import health, outlook, summary
from fenris.drives.views.known import chief_figure, known_lines, last_read, origin
from fenris.drives.views.missing import Missing, missing
from fenris.drives.views.names import first_line, says_where, whereabouts
from fenris.drives.views.summary import GRAVE_FACTS
from fenris.ui.document import Block, Line, Page, glossary, line, muted
from fenris.ui.panel import Item, Panel

DAYS_SCORED = 120


@dataclass(frozen=True)
class DriveItem(Item):
    reads = DrivesSection
    drive: Drive
    added: tuple[Line, ...]  # by other subjects
    bar_rows: int
    brief: bool  # with no lifespan, one line stands for the level and the facts

    @property
    def key(self) -> str:
        return self.drive.id

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        """The most important first: a list that is short of room cuts the last."""
        drive = self.drive
        lack = missing(drive)
        read = origin(drive, width)
        is_origin_first = lack and summary.fits_beside_name(drive, read, width)
        if not lack:
            first = summary.headline(drive, width)
        elif not expanded:
            first = first_line(drive, [muted(chief_figure(drive, width) or "")], width)
        elif is_origin_first:
            first = first_line(drive, [muted(read)], width, placed=False)
        else:
            first = first_line(drive, [], width)
        yield first
        yield from summary.health_lines(drive)
        if not expanded:
            return
        yield from health.old_error_lines(drive)
        if answer := outlook.answer(drive):
            yield answer
        yield from known_lines(drive, width)
        yield from self._confidence_lines(lack)
        yield from summary.bar_lines(drive, width, self.bar_rows)
        if drive.projection.scenarios:
            yield summary.scenario_line(drive, width)
        if drive.peers and (peers := outlook.peers_line(drive.peers)).left:
            yield peers
        if summary.names_a_writer(drive):
            yield summary.writer_line(drive, width)
        yield from self.added
        if not is_origin_first:
            yield line(muted(last_read(drive) if says_where(first, drive) else read))

    def _confidence_lines(self, lack: Missing | None) -> Iterator[Line]:
        facts = self.drive.projection.facts
        has_years = outlook.first_look_years(self.drive) is not None
        if lack and self.brief:
            yield from summary.fact_lines(self.drive, [f for f in facts if f in GRAVE_FACTS])
            if not has_years:
                yield line(muted(lack.text), hang=2)
            return
        # No figure stands beside the word Unavailable.
        if lack and not has_years:
            yield line(muted("Lifespan: "), summary.LEVELS[self.drive.projection.confidence])
        yield from summary.fact_lines(self.drive, facts)

    def explain(self, section: DrivesSection) -> list[Block]:
        from fenris.drives.views.meanings import drive_meanings

        return [glossary(drive_meanings(self.drive))]

    def current(self, section: DrivesSection) -> Drive | None:
        return next((drive for drive in section.ssds if drive.id == self.key), None)

    def page(self, workspace: Workspace, section: DrivesSection) -> Page | None:
        from fenris.drives import details
        from fenris.drives.backtest import replay, scores
        from fenris.drives.views.detail import CHART_DAYS, drive_page

        if (drive := self.current(section)) is None:
            return None
        writers = details.writers_by_day(workspace, section, drive)
        temperatures = details.temperatures_by_day(workspace, section, drive, CHART_DAYS)
        return drive_page(drive, section, writers, scores(replay(drive, DAYS_SCORED)), temperatures)

    def actions(self, section: DrivesSection) -> Sequence[str]:
        if (drive := self.current(section)) is None:
            return []
        actions = ["baseline"]
        if self.copyable(section):
            actions.append("copy")
        settings = section.settings
        if drive.is_local and settings.drives.sample and not (settings.demo or section.as_of):
            actions.append("read")
        return actions

    def copyable(self, section: DrivesSection) -> Sequence[str]:
        if (drive := self.current(section)) is None:
            return []
        commands = []
        if (lack := missing(drive)) and lack.command:
            commands.append(lack.command)
        if blind_spot := summary.blind_spot_of(drive, section):
            commands += blind_spot.commands
        return commands

    def search_text(self) -> str:
        drive = self.drive
        names = drive.title, drive.id, drive.host, drive.serial, drive.projection.confidence
        return " ".join(filter(None, (*names, *whereabouts(drive))))


def drives_panel(
    section: DrivesSection, *, removed: bool = False, bar_rows: int = 1, brief: bool = False
) -> Panel:
    shown = [drive for drive in section.ssds if removed or not drive.retired]
    if not section.settings.drives.sample:
        hint = "sampling is off; `fenris import` or a file in days/ adds one"
    elif section.sampled_at:
        hint = "no SSD found here; `fenris doctor` says why"
    else:
        hint = "none read yet; `fenris collect` takes a reading"
    items: list[Item] = [DriveItem(d, _added_lines(section, d), bar_rows, brief) for d in shown]
    if disks := [disk for disk in section.hard_disks if removed or not disk.retired]:
        from fenris.drives.views.hard_disks import HardDiskItem

        items += map(HardDiskItem, disks)
    return Panel("Drives", items, hint)


def _added_lines(section: DrivesSection, drive: Drive) -> tuple[Line, ...]:
    return tuple(each for annex in section.annexes for each in annex.lines(drive))


class DriveAnnex(ABC):
    """What another subject adds to a drive's row and detail."""

    host = DrivesSection

    @abstractmethod
    def lines(self, drive: Drive) -> Iterable[Line]: ...

    @abstractmethod
    def blocks(self, drive: Drive) -> Iterable[Block]: ...
