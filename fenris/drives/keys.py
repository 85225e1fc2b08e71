"""The keys that act on a drive or a writer."""

from functools import partial

from fenris.core.figures import count, size
from fenris.core.workspace import Workspace
from fenris.drives.section import Drive, Report
from fenris.drives.views.panel import DriveItem
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.ui.runner import ActionResult
from fenris.ui.screens.prompts import Field, Form
from fenris.ui.selection import ItemScreen
from fenris.writers.rules.pace import WriterPace


class DriveKeys(ItemScreen):
    async def action_baseline(self) -> None:
        item = self.selected_drive
        drive = item.current(self.report) if isinstance(item, DriveItem) else None
        if drive is None:
            self.runner.toast("there is no drive to rate", severity="warning")
            return
        rating = drive.projection.evidence.rating
        rated, source = (size(rating.bytes), rating.source or "") if rating else ("", "")
        fields = (
            Field("rated TBW", rated, "like 600TB"),
            Field("source", source, "the maker's data sheet; makes it verified"),
        )
        await self.app.push_screen(Form(drive.title, fields, partial(self._rate, drive)))

    def make_writer_rec(self) -> None:
        from fenris.writers.views.panel import WriterItem

        item = self.selected
        if isinstance(item, WriterItem) and "make_rec" in item.actions(self.report):
            self.runner.perform(partial(_make_rec, self.runner.workspace, item.writer))
        else:
            self.runner.toast("select a program in the live panel first", severity="warning")

    def action_read(self) -> None:
        runner = self.runner
        runner.toast("reading the drives…")
        reading = partial(_read_drives, runner.workspace)
        runner.run(reading, lambda said: runner.toast(said) if said else None)

    def _rate(self, drive: Drive, typed: str, source: str) -> None:
        from fenris.drives.ratings import parse_rating, rate_drive, undo_rating

        workspace, rating = self.runner.workspace, parse_rating(typed, source)

        def action(report: Report) -> ActionResult:
            rate_drive(workspace, drive, rating)
            text = f"rated {size(rating.bytes)}, {'verified' if rating.source else 'unverified'}"
            return ActionResult(text, drive.title, undo=take_back)

        def take_back(report: Report) -> ActionResult:
            undo_rating(workspace, drive, rating)
            return ActionResult(f"undid the rating of {size(rating.bytes)}", drive.title)

        self.runner.perform(action)


def _make_rec(workspace: Workspace, writer: WriterPace, report: Report) -> ActionResult:
    from fenris.advice.writer_rec import rec_about_writer
    from fenris.recs.creating import remove_new

    made = rec_about_writer(workspace, report, writer)

    def remove(report: Report) -> ActionResult:
        remove_new(workspace, report, STORAGE_DOOR, made)
        return ActionResult("removed the new rec", writer.name)

    text = "made a rec: act on it, and Fenris measures what the fix saves"
    return ActionResult(text, writer.name, f"{STORAGE_DOOR}/{made.id}", remove)


def _read_drives(workspace: Workspace, report: Report) -> str:
    from fenris.drives.machine.sampling import collect

    taken, passed_over = collect(workspace, report.settings)
    causes = [f"{path}: {why}" for path, why in passed_over.items()]
    return "; ".join([f"read {count(len(taken), 'drive')}", *causes])
