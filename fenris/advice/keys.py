"""The key that makes a rec about the selected writer."""

from functools import partial

from fenris.advice.section import AdviceSection
from fenris.advice.writer_rec import rec_about_writer
from fenris.core.workspace import Workspace
from fenris.recs.creating import remove_new
from fenris.recs.rules.rec import STORAGE_DOOR
from fenris.ui.runner import ActionResult
from fenris.ui.selection import Keys
from fenris.writers.rules.pace import WriterPace
from fenris.writers.views.panel import WriterItem


class WriterKeys(Keys[AdviceSection]):
    reads = AdviceSection

    def action_make_rec(self) -> None:
        item = self.selected
        if isinstance(item, WriterItem) and "make_rec" in item.actions(self.section.drives):
            self.perform(partial(_make_rec, self.runner.workspace, item.writer))
        else:
            self.runner.toast("select a program in the live panel first", severity="warning")


def _make_rec(workspace: Workspace, writer: WriterPace, section: AdviceSection) -> ActionResult:
    made = rec_about_writer(workspace, section, writer)

    def remove(section: AdviceSection) -> ActionResult:
        remove_new(workspace, section.recs, STORAGE_DOOR, made)
        return ActionResult("removed the new rec", writer.name)

    text = "made a rec: act on it, and Fenris measures what the fix saves"
    return ActionResult(text, writer.name, f"{STORAGE_DOOR}/{made.id}", remove)
