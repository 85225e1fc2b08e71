"""Removing a trade from the journal."""

from fenris.core.workspace import Workspace
from fenris.trades.rules.pairing import paired
from fenris.trades.rules.trade import Trade
from fenris.trades.saving import save_trades
from fenris.trades.section import TradesSection
from fenris.trades.store import fills as fills_file
from fenris.trades.store import imported_ids
from fenris.trades.store.changes import SavedTrades
from fenris.trades.store.imported_ids import ImportedIds


def remove_trade(workspace: Workspace, section: TradesSection, trade: Trade) -> SavedTrades:
    """If it was imported, later imports leave it out."""
    parts = paired(fills_file.load(workspace.imported_fills).as_paired).parts
    with workspace.state.reading() as db:
        known = imported_ids.load(db)
    its_parts = {id_ for id_ in parts if trade.id in (id_, known.renamed.get(id_))}
    after = known.without_rows([trade.id])._replace(removed=known.removed | its_parts)
    return with_ids(
        workspace, save_trades(workspace, section, [], removing=[trade.id]), known, after
    )


def with_ids(
    workspace: Workspace, saved: SavedTrades, before: ImportedIds, after: ImportedIds
) -> SavedTrades:
    """Records what the save made of imported trades, and has its undo take that back too."""
    if after == before:
        return saved
    with workspace.state.writing() as db:
        imported_ids.save(db, imported_ids.load(db).changed(before, after))

    def undo() -> None:
        saved.undo()
        with workspace.state.writing() as db:
            imported_ids.save(db, imported_ids.load(db).changed(after, before))

    return saved._replace(undo=undo)
