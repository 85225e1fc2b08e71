"""The record of what became of imported trades, by the ids that their fills give them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer

from fenris.core.state.database import Connection, recall, remember
from fenris.core.workspace import Workspace
from fenris.trades.store.changes import SavedTrades


class ImportedIds(BaseModel):
    """The fate of imported trades. Each field is stored in the state database under its alias."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    # The id of the trade's row, where the journal gave it another than its own.
    renamed: Mapping[str, str] = Field(default={}, validation_alias="imported_trade_ids")
    # The user removed these, so no import brings them back.
    removed: frozenset[str] = Field(default=frozenset(), validation_alias="removed_trade_ids")
    # The user logged these before an import took over their rows.
    by_hand: frozenset[str] = Field(default=frozenset(), validation_alias="taken_over_trade_ids")

    @field_serializer("removed", "by_hand")
    def _in_order(self, ids: frozenset[str]) -> list[str]:
        return sorted(ids)

    def with_removed(self, removed: frozenset[str]) -> Self:
        return self.model_copy(update={"removed": removed})

    def without_rows(self, ids: Collection[str]) -> "ImportedIds":
        """Forget these rows, since a journal may give a removed row's id to the next row."""
        gone = {ours for ours, theirs in self.renamed.items() if theirs in ids}
        renamed = {ours: theirs for ours, theirs in self.renamed.items() if ours not in gone}
        return ImportedIds(renamed=renamed, removed=self.removed, by_hand=self.by_hand - gone)

    def changed(self, old: "ImportedIds", new: "ImportedIds") -> "ImportedIds":
        """Apply the change from `old` to `new`, and keep whatever else has changed meanwhile."""
        renamed = self.renamed.items() - (old.renamed.items() - new.renamed.items())
        renamed |= new.renamed.items() - old.renamed.items()
        removed = self.removed - (old.removed - new.removed) | (new.removed - old.removed)
        by_hand = self.by_hand - (old.by_hand - new.by_hand) | (new.by_hand - old.by_hand)
        return ImportedIds(renamed=dict(renamed), removed=removed, by_hand=by_hand)


def load(workspace: Workspace) -> ImportedIds:
    with workspace.state.reading() as db:
        return _recall(db)


def record_change(
    workspace: Workspace, saved: SavedTrades, before: ImportedIds, after: ImportedIds
) -> SavedTrades:
    """Store how a save changed the ids. Return the save with an undo that also takes that back."""
    if after == before:
        return saved
    _apply(workspace, before, after)

    def undo() -> None:
        saved.undo()
        _apply(workspace, after, before)

    return replace(saved, undo=undo)


def _apply(workspace: Workspace, old: ImportedIds, new: ImportedIds) -> None:
    with workspace.state.writing() as db:
        ids = _recall(db).changed(old, new)
        for name, value in ids.model_dump().items():
            remember(db, _key(name), value)


def _recall(db: Connection) -> ImportedIds:
    stored = {name: recall(db, _key(name)) for name in ImportedIds.model_fields}
    return ImportedIds.model_validate({name: value for name, value in stored.items() if value})


def _key(field: str) -> str:
    return str(ImportedIds.model_fields[field].validation_alias)
