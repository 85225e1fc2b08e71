"""The key that makes a rec about the selected writer."""

from functools import partial

from fenris.advice.section import AdviceSection
from fenris.advice.writer_rec import make_rec
from fenris.ui.screens.items import Keys
from fenris.writers.views.panel import WriterItem


class WriterKeys(Keys[AdviceSection]):
    reads = AdviceSection

    def action_make_rec(self) -> None:
        item = self.selected
        if isinstance(item, WriterItem) and "make_rec" in item.actions(self.section.drives):
            self.perform(partial(make_rec, self.runner.workspace, item.writer))
        else:
            self.runner.toast("select a program in the live panel first", severity="warning")
