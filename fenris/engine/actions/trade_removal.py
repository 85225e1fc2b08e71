"""Removing a trade from the journal."""

from fenris.engine.actions.trading import save_trades
from fenris.engine.report.sections import Report
from fenris.engine.workspace import Workspace
from fenris.rules.recs.pairing import paired
from fenris.rules.recs.value import Trade
from fenris.store import fills as fills_file
from fenris.store import imported_ids
from fenris.store.imported_ids import ImportedIds
from fenris.store.trade_changes import Saved


def remove_trade(workspace: Workspace, report: Report, trade: Trade) -> Saved:
    """If it was imported, later imports leave it out."""
    parts = paired(fills_file.load(workspace.imported_fills).as_paired).parts
    with workspace.state.reading() as db:
        known = imported_ids.load(db)
    its_parts = {id_ for id_ in parts if trade.id in (id_, known.renamed.get(id_))}
    after = known.without_rows([trade.id])._replace(removed=known.removed | its_parts)
    return with_ids(
        workspace, save_trades(workspace, report, [], removing=[trade.id]), known, after
    )


def with_ids(workspace: Workspace, saved: Saved, before: ImportedIds, after: ImportedIds) -> Saved:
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
