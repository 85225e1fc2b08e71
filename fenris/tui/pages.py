"""Which page belongs to which item. Each finds its subject again in every new Report."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fenris.monitor.report import details
from fenris.monitor.report.sections import Door, Drive, Report
from fenris.monitor.workspace import Workspace
from fenris.recs.action_rate import Unlock
from fenris.recs.rec import Rec
from fenris.wording import doors, drift, drives, recs
from fenris.wording.document import Item, Page

DAYS_SCORED = 120
DECIDING = ("act", "modified", "skip", "dismiss", "snooze")


class Detail(NamedTuple):
    page: Callable[[Report], Page | None]
    actions: tuple[str, ...] = ()


def detail_of(item: Item, workspace: Workspace) -> Detail:
    match item.facts[0]:
        case Rec() as rec:
            deciding = () if rec.state.disposition else DECIDING
            return Detail(partial(_rec, workspace, rec), (*deciding, "note", "edit"))
        case Drive() as drive:
            return Detail(partial(_drive, workspace, drive.id), ("baseline",))
        case Door() as door:
            return Detail(partial(_door, door.name), ("approve",) if door.proposals else ())
        case Unlock():
            return Detail(lambda report: doors.unlock_detail(report.unlock))
        case detector:
            return Detail(partial(drift.detail, detector))


def current(report: Report, rec: Rec) -> Rec | None:
    door = report.door(rec.door)
    return next((each for each in door.recs if each.id == rec.id), None) if door else None


def _rec(workspace: Workspace, rec: Rec, report: Report) -> Page | None:
    found = current(report, rec)
    return found and recs.detail(details.rec_detail(workspace, report, found), report)


def _drive(workspace: Workspace, id_: str, report: Report) -> Page | None:
    from fenris.monitor.report.backtest import replay, scores

    drive = next((each for each in report.drives if each.id == id_), None)
    if drive is None:
        return None
    writers = details.writers_by_day(workspace, report, drive)
    return drives.detail(drive, report, writers, scores(replay(drive, DAYS_SCORED)))


def _door(name: str, report: Report) -> Page | None:
    door = report.door(name)
    return door and doors.detail(door, report)
