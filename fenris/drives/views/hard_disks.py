"""A hard disk: one quiet line of health and temperature. It has no write endurance to project."""

from collections.abc import Iterator
from dataclasses import dataclass

from fenris.core.times import DAY, moment_at
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.section import DrivesSection
from fenris.drives.views import health, summary
from fenris.drives.views.known import origin, time_on
from fenris.drives.views.meanings import hard_disk_meanings
from fenris.drives.views.names import first_line, whereabouts
from fenris.ui.document import Block, Line, Page, glossary, joined, labelled, line, muted
from fenris.ui.panel import Item


@dataclass(frozen=True)
class HardDiskItem(Item):
    reads = DrivesSection
    disk: Drive

    @property
    def key(self) -> str:
        return self.disk.id

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        disk = self.disk
        said = joined([_verdict(disk), health.temperature(disk), _age(disk)])
        yield first_line(disk, said, width, "hard disk")
        yield from summary.health_lines(disk)
        yield from health.old_error_lines(disk)

    def explain(self, section: DrivesSection) -> list[Block]:
        return [glossary(hard_disk_meanings(self.disk))]

    def page(self, workspace: Workspace, section: DrivesSection) -> Page | None:
        from fenris.drives import details
        from fenris.drives.views.detail import CHART_DAYS, OPENING_WIDTH

        disk = next((disk for disk in section.hard_disks if disk.id == self.key), None)
        if disk is None:
            return None
        about = ["A hard disk", _verdict(disk), time_on(disk)]
        heat = details.temperatures_by_day(workspace, section, disk, CHART_DAYS)
        blocks: list[Block] = [
            line(*joined(about)),
            *summary.health_lines(disk),
            *health.old_error_lines(disk),
            line(muted(origin(disk, OPENING_WIDTH))),
            labelled([("serial", disk.serial), ("mounted at", ", ".join(disk.mount_points))]),
            *health.health_sections(disk, heat),
            *health.health_charts(disk, heat, CHART_DAYS),
        ]
        return Page(disk.title, blocks)

    def search_text(self) -> str:
        disk = self.disk
        names = disk.title, disk.id, disk.host, disk.serial, "hard disk", *whereabouts(disk)
        return " ".join(filter(None, names))


def _verdict(disk: Drive) -> str | None:
    if disk.symptoms:
        return None
    return health.healthy(disk) or "health unknown"


def _age(disk: Drive) -> str | None:
    """One that sleeps is not read, so its figures may be old."""
    newest = disk.history.newest or 0
    if disk.projection.evidence.now - newest < DAY:
        return None
    return f"as of {moment_at(newest).astimezone():%Y-%m-%d}"
