"""What became of imported trades in the journal, by the ids that their fills give them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from fenris.core.state.database import Connection, recall, remember

RENAMED, REMOVED, BY_HAND = "imported_trade_ids", "removed_trade_ids", "taken_over_trade_ids"


class ImportedIds(NamedTuple):
    renamed: Mapping[str, str]  # the id of its row, where that is another
    removed: frozenset[str]  # by the user, so no import brings them back
    by_hand: frozenset[str]  # their rows were first logged by the user

    def without_rows(self, ids: Collection[str]) -> "ImportedIds":
        """A journal may give a removed row's id to the next row."""
        gone = {ours for ours, theirs in self.renamed.items() if theirs in ids}
        renamed = {ours: theirs for ours, theirs in self.renamed.items() if ours not in gone}
        return ImportedIds(renamed, self.removed, self.by_hand - gone)

    def changed(self, old: "ImportedIds", new: "ImportedIds") -> "ImportedIds":
        """Return these ids with that one change made. Others may have been made meanwhile."""
        renamed = self.renamed.items() - (old.renamed.items() - new.renamed.items())
        renamed |= new.renamed.items() - old.renamed.items()
        removed = self.removed - (old.removed - new.removed) | (new.removed - old.removed)
        by_hand = self.by_hand - (old.by_hand - new.by_hand) | (new.by_hand - old.by_hand)
        return ImportedIds(dict(renamed), removed, by_hand)


def load(db: Connection) -> ImportedIds:
    removed, by_hand = (frozenset(recall(db, key) or ()) for key in (REMOVED, BY_HAND))
    return ImportedIds(recall(db, RENAMED) or {}, removed, by_hand)


def save(db: Connection, ids: ImportedIds) -> None:
    remember(db, RENAMED, ids.renamed)
    remember(db, REMOVED, sorted(ids.removed))
    remember(db, BY_HAND, sorted(ids.by_hand))
