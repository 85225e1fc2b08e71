"""The drives panel, with an item for each SSD and each hard disk."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fenris.core.times import DAY, moment_at
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.section import DrivesSection
from fenris.drives.views import health, outlook, summary
from fenris.drives.views.facts import Missing, missing
from fenris.drives.views.known import chief_figure, known_lines, last_read, origin
from fenris.drives.views.meanings import drive_meanings, hard_disk_meanings
from fenris.drives.views.summary import GRAVE_FACTS, first_line, says_where, whereabouts
from fenris.ui.document import Block, Line, Page, glossary, joined, line, muted
from fenris.ui.panel import Item, Panel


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
    items += [HardDiskItem(disk) for disk in section.hard_disks if removed or not disk.retired]
    return Panel("Drives", items, hint)


def _added_lines(section: DrivesSection, drive: Drive) -> tuple[Line, ...]:
    return tuple(each for annex in section.annexes for each in annex.lines(drive))


@dataclass(frozen=True)
class DriveItem(Item):
    """An SSD's rows in the panel."""

    reads = DrivesSection
    drive: Drive
    added: tuple[Line, ...]  # by other subjects
    bar_rows: int
    brief: bool  # with no lifespan, one line stands for the level and the facts

    @property
    def key(self) -> str:
        return self.drive.id

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        """Yield the most important lines first, since a list that lacks room cuts the last."""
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
        return [glossary(drive_meanings(self.drive))]

    def current(self, section: DrivesSection) -> Drive | None:
        return next((drive for drive in section.ssds if drive.id == self.key), None)

    def page(self, workspace: Workspace, section: DrivesSection) -> Page | None:
        from fenris.drives.views.detail import drive_page

        drive = self.current(section)
        return drive_page(workspace, section, drive) if drive else None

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


@dataclass(frozen=True)
class HardDiskItem(Item):
    """A hard disk's line of health and temperature. It has no write endurance to project."""

    reads = DrivesSection
    disk: Drive

    @property
    def key(self) -> str:
        return self.disk.id

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        disk = self.disk
        said = joined([health.verdict(disk), health.temperature(disk), _age(disk)])
        yield first_line(disk, said, width, "hard disk")
        yield from summary.health_lines(disk)
        yield from health.old_error_lines(disk)

    def explain(self, section: DrivesSection) -> list[Block]:
        return [glossary(hard_disk_meanings(self.disk))]

    def page(self, workspace: Workspace, section: DrivesSection) -> Page | None:
        from fenris.drives.views.detail import hard_disk_page

        disk = next((disk for disk in section.hard_disks if disk.id == self.key), None)
        return hard_disk_page(workspace, section, disk) if disk else None

    def search_text(self) -> str:
        disk = self.disk
        names = disk.title, disk.id, disk.host, disk.serial, "hard disk", *whereabouts(disk)
        return " ".join(filter(None, names))


def _age(disk: Drive) -> str | None:
    """Return the date of the disk's figures if they are old, as they are while it sleeps."""
    newest = disk.history.newest or 0
    if disk.projection.evidence.now - newest < DAY:
        return None
    return f"as of {moment_at(newest).astimezone():%Y-%m-%d}"


class DriveAnnex(ABC):
    """What another subject adds to a drive's row and detail."""

    host = DrivesSection

    @abstractmethod
    def lines(self, drive: Drive) -> Iterable[Line]: ...

    @abstractmethod
    def blocks(self, drive: Drive) -> Iterable[Block]: ...
