"""The monitor's keys that rate a drive and take a new reading."""

from functools import partial

from fenris.core.figures import count, size
from fenris.core.report import Section
from fenris.core.workspace import Workspace
from fenris.drives.drive import Drive
from fenris.drives.machine.sampling import collect
from fenris.drives.ratings import parse_rating, rate_drive, undo_rating
from fenris.drives.section import DrivesSection
from fenris.drives.views.panel import DriveItem
from fenris.ui.runner import ActionResult, undoable
from fenris.ui.screens.items import Keys
from fenris.ui.screens.prompts import Field, Form


class DriveKeys(Keys[DrivesSection]):
    reads = DrivesSection

    async def action_baseline(self) -> None:
        item = self.screen.selected_drive
        drive = item.current(self.section) if isinstance(item, DriveItem) else None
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

    def action_read(self) -> None:
        runner = self.runner
        runner.toast("reading the drives…")
        reading = partial(_read_drives, runner.workspace)
        runner.run(reading, lambda said: runner.toast(said) if said else None)

    def _rate(self, drive: Drive, typed: str, source: str) -> None:
        workspace, rating = self.runner.workspace, parse_rating(typed, source)

        def action(section: DrivesSection) -> ActionResult:
            rate_drive(workspace, drive, rating)
            text = f"rated {size(rating.bytes)}, {'verified' if rating.source else 'unverified'}"
            undo = partial(undo_rating, workspace, drive, rating)
            return undoable(text, drive.title, undo, f"undid the rating of {size(rating.bytes)}")

        self.perform(action)


def _read_drives(workspace: Workspace, section: Section) -> str:
    taken, passed_over = collect(workspace, section.settings)
    causes = [f"{path}: {why}" for path, why in passed_over.items()]
    return "; ".join([f"read {count(len(taken), 'drive')}", *causes])
