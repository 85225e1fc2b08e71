"""What the advice adds to a drive and to a rec: what acting on it saved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fenris.advice import views
from fenris.advice.section import AdviceOutcome, AdviceSection
from fenris.drives.drive import Drive
from fenris.drives.views.panel import DriveAnnex
from fenris.recs.rules.rec import STORAGE_DOOR, Rec
from fenris.recs.section import RecAnnex
from fenris.recs.text import body_of
from fenris.recs.views.marks import rec_key
from fenris.ui.document import Block, Heading, Line, PageSection
from fenris.writers.rules.next_steps import commands_in


@dataclass(frozen=True)
class DriveSavings(DriveAnnex):
    section: AdviceSection

    def lines(self, drive: Drive) -> Iterable[Line]:
        return map(views.brief, self._outcomes(drive)[:1])

    def blocks(self, drive: Drive) -> Iterator[Block]:
        for outcome in self._outcomes(drive):
            yield PageSection(f"After “{outcome.rec.title}”", list(views.full(outcome)))

    def _outcomes(self, drive: Drive) -> list[AdviceOutcome]:
        return [outcome for outcome in self.section.outcomes if outcome.drive.id == drive.id]


@dataclass(frozen=True)
class RecSavings(RecAnnex):
    section: AdviceSection

    def results(self, rec: Rec) -> Iterator[Block]:
        for outcome in self.section.outcomes:
            if rec_key(outcome.rec) == rec_key(rec):
                yield Heading("What it bought")
                yield from views.full(outcome)

    def copyable(self, rec: Rec) -> Sequence[str]:
        """Only Fenris's own recs offer commands, since it can't vouch for others' code spans."""
        return commands_in(body_of(self.section.recs, rec)) if rec.door == STORAGE_DOOR else ()
