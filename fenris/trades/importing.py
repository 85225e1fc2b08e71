"""Importing brokers' exports into the journal of trades."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fenris.core import files
from fenris.core.locks import locked
from fenris.core.problems import FenrisError
from fenris.core.workspace import Workspace
from fenris.recs.rules.rec import Rec
from fenris.recs.text import title_and_body
from fenris.trades.brokers.export import Export, read_export
from fenris.trades.editing import columns_of
from fenris.trades.removing import with_ids
from fenris.trades.rules import imports
from fenris.trades.rules.edits import Overwritten, with_edits
from fenris.trades.rules.fills import Fill, TradePart, Unpaired, UnpairedCause
from fenris.trades.rules.merging import Merger
from fenris.trades.rules.pairing import Carried, paired
from fenris.trades.rules.suggestion import Suggester
from fenris.trades.rules.trade import Trade
from fenris.trades.saving import Values, save_trades
from fenris.trades.section import TradesSection
from fenris.trades.store import fills as fills_file
from fenris.trades.store import imported_ids
from fenris.trades.store.changes import ColumnsNeeded
from fenris.trades.store.imported_ids import ImportedIds

MAY_BE_UNKNOWN = ("entry_at", "entry_price", "fees")
PATIENCE = 600  # seconds for which an import waits for another
# For a row of the user's whose shares are now in other trades: it stays, and counts for nothing.
EMPTY = {"qty": 0, "fees": 0, "exit_price": None, "exit_at": None, "realized_pnl": None}


class ImportedTrade(NamedTuple):
    trade: Trade
    is_new: bool
    suggestion: Rec | None
    may_repeat: Trade | None  # one that the user logged by hand
    took_over: Trade | None  # the user's own row of it, as that was


class ImportedTrades(NamedTuple):
    exports: list[Export]
    trades: list[ImportedTrade]  # those added or changed
    unchanged: int
    left_out: int  # which the user has removed
    # As they were, before new fills paired their shares otherwise:
    emptied: list[Trade]
    removed: list[Trade]
    unpaired: list[Unpaired]
    carried: list[Carried]
    overwritten: list[Overwritten]
    undo: Callable[[], None] | None  # None if nothing was written


class _Plan(NamedTuple):
    """By the parts' ids."""

    due: dict[str, Trade]
    stored: dict[str, Trade]
    taken_over: dict[str, Trade]
    left_out: set[str]
    emptied: list[Trade]
    removed: list[Trade]
    overwritten: list[Overwritten]
    incomplete: frozenset[str] = frozenset()  # they lack what the journal's table requires


def import_trades(
    workspace: Workspace,
    section: TradesSection,
    paths: Sequence[Path],
    *,
    dry_run: bool = False,
    restore: bool = False,
    others: Values | None = None,
) -> ImportedTrades:
    """All of the files, or none of them. `others` fills further columns of each new trade.
    `restore` brings back the files' trades that the user has removed."""
    exports = [read_export(path) for path in paths]
    with one_import_at_a_time(workspace, dry_run=dry_run):
        known = fills_file.load(workspace.imported_fills)
        merger = Merger(known.fills)
        for fills in sorted((e.fills for e in exports if e.fills), key=lambda fills: fills[0].at):
            merger.add(fills)
        before, after = paired(known.as_paired).parts, paired(merger.fills)
        with workspace.state.reading() as db:
            recorded = imported_ids.load(db)
        in_the_files = {id_ for id_, part in after.parts.items() if part.is_in_the_files}
        removed = recorded.removed - in_the_files if restore else recorded.removed
        plan = _plan(section, before, after.parts, recorded._replace(removed=removed))
        ids, undo = [plan.stored.get(id_, trade).id for id_, trade in plan.due.items()], None
        has_news = [fill._replace(place=None) for fill in merger.fills] != known.fills
        if not dry_run and (plan.due or plan.emptied or plan.removed or has_news):
            save = partial(_save, workspace, section, merger.fills, recorded, others or {})
            try:
                ids, undo = save(plan)
            except ColumnsNeeded as error:
                plan = _without_incomplete(plan, error)
                ids, undo = save(plan)
    incomplete = [after.parts[id_].fills[-1] for id_ in plan.incomplete]
    unpaired = [
        *after.unpaired,
        *(Unpaired(f, abs(f.qty), UnpairedCause.INCOMPLETE) for f in incomplete),
    ]
    return ImportedTrades(
        exports=exports,
        trades=_described(section, plan, after.parts, ids),
        unchanged=len(in_the_files - plan.due.keys() - plan.left_out - plan.incomplete),
        left_out=len(in_the_files & plan.left_out),
        emptied=plan.emptied,
        removed=plan.removed,
        unpaired=[*(each for each in unpaired if each.fill.place), *merger.disputed],
        carried=[each for each in after.carried if each.fill.place],
        overwritten=plan.overwritten,
        undo=undo,
    )


def one_import_at_a_time(
    workspace: Workspace, *, dry_run: bool = False
) -> AbstractContextManager[None]:
    """An import reads the known fills and writes them back, so it waits for any other. It has a
    lock of its own, since a long one would otherwise hold up every other write."""
    return nullcontext() if dry_run else locked(workspace.state.folder / "import.lock", PATIENCE)


def _without_incomplete(plan: _Plan, error: ColumnsNeeded) -> _Plan:
    """Leave out the new trades that lack a required figure, such as the date of their entry."""
    lacking = frozenset(
        id_
        for id_, trade in plan.due.items()
        if id_ not in plan.stored
        if any(name in error.names and getattr(trade, name) is None for name in MAY_BE_UNKNOWN)
    )
    if not lacking:
        raise error
    due = {id_: trade for id_, trade in plan.due.items() if id_ not in lacking}
    return plan._replace(due=due, incomplete=lacking)


def _described(
    section: TradesSection, plan: _Plan, parts: Mapping[str, TradePart], ids: Sequence[str]
) -> list[ImportedTrade]:
    new = {id_: parts[id_] for id_ in plan.due if id_ not in plan.stored}
    lookalikes = imports.lookalikes(new, _logged_by_hand(section, plan.stored))
    recs = (rec for door in section.recs.doors for rec in door.recs)
    suggester = Suggester(recs, lambda rec: title_and_body(section.recs, rec))
    return [
        ImportedTrade(
            trade=trade._replace(id=stored_id),
            is_new=id_ in new,
            suggestion=None if trade.rec_id else suggester.rec_for(trade),
            may_repeat=lookalikes.get(id_),
            took_over=plan.taken_over.get(id_),
        )
        for (id_, trade), stored_id in zip(plan.due.items(), ids, strict=True)
    ]


def _plan(
    section: TradesSection,
    before: Mapping[str, TradePart],
    after: Mapping[str, TradePart],
    ids: ImportedIds,
) -> _Plan:
    stored = _stored(section, before, ids.renamed) | _stored(section, after, ids.renamed)
    changed = {
        id_: part
        for id_, part in after.items()
        if imports.needs_saving(part, before.get(id_), stored.get(id_))
    }
    new = {id_: part for id_, part in changed.items() if id_ not in stored}
    taken_over = imports.taken_over(new, _logged_by_hand(section, stored))
    stored |= taken_over
    heirs = imports.succeeding(before, after)
    left_out = imports.still_removed(heirs, before, ids.removed - stored.keys()) - stored.keys()
    linked = imports.with_links(heirs, stored)
    due = {id_: linked[id_] for id_ in changed if id_ not in left_out}
    imported = {id_: trade for id_, trade in stored.items() if id_ not in taken_over}
    due, overwritten = with_edits(due, before, after, imported)
    for id_, logged in taken_over.items():
        if logged.pnl is not None and due[id_].pnl is None:
            due[id_] = logged  # its sale is in no export yet
    emptied, removed = [], []
    for id_ in (id_ for id_ in before if id_ not in after and id_ in stored):
        trade = stored[id_]
        if trade.rec_id or trade.influence or id_ in ids.by_hand:
            emptied.append(trade)
        else:
            removed.append(trade)
    return _Plan(due, stored, taken_over, left_out, emptied, removed, overwritten)


def _stored(
    section: TradesSection, parts: Mapping[str, TradePart], renamed: Mapping[str, str]
) -> dict[str, Trade]:
    """The journal's trades that came from these parts, by the parts' ids."""
    by_id = {trade.id: trade for trade in section.recorded}
    stored = {}
    for id_, part in parts.items():
        found = by_id.get(renamed.get(id_, ""))
        if id_ in by_id:
            stored[id_] = by_id[id_]
        # A table of integers gives a removed row's number to the next row.
        elif found and (not found.ticker or found.ticker.upper() == part.trade.ticker):
            stored[id_] = found
    return stored


def _logged_by_hand(section: TradesSection, stored: Mapping[str, Trade]) -> list[Trade]:
    imported = {trade.id for trade in stored.values()}
    return [trade for trade in section.recorded if trade.id not in imported]


def _save(
    workspace: Workspace,
    section: TradesSection,
    fills: Sequence[Fill],
    recorded: ImportedIds,
    others: Values,
    plan: _Plan,
) -> tuple[list[str], Callable[[], None]]:
    """The fills go last: after a crash before them, the same import finishes the job."""
    path = workspace.imported_fills
    files.check_writable(path)
    known, written = fills_file.read(path), fills_file.encoded(fills)
    rows = [_row(trade, plan.stored.get(id_), others) for id_, trade in plan.due.items()]
    rows += [{"id": trade.id, **EMPTY} for trade in plan.emptied]
    removing = [trade.id for trade in plan.removed]
    saved = save_trades(workspace, section, rows, removing=removing)
    ids = saved.ids[: len(plan.due)]
    renamed = {ours: theirs for ours, theirs in zip(plan.due, ids, strict=True) if ours != theirs}
    after = ImportedIds(
        {**recorded.without_rows({*ids, *removing}).renamed, **renamed},
        (recorded.removed | plan.left_out).difference(plan.due),
        recorded.by_hand.union(plan.taken_over),
    )
    saved = with_ids(workspace, saved, recorded, after)
    with workspace.state.lock():
        fills_file.write(path, written)

    def undo() -> None:
        with one_import_at_a_time(workspace):
            if fills_file.read(path) != written:
                raise FenrisError(f"{path} has changed since this import; edit its trades instead")
            saved.undo()
            with workspace.state.lock():
                fills_file.write(path, known)

    return ids, undo


def _row(trade: Trade, stored: Trade | None, others: Values) -> Values:
    if trade is stored:
        return {"id": trade.id}
    row = {"id": (stored or trade).id, **columns_of(trade), "realized_pnl": trade.pnl}
    if stored and trade.entry_at is None:
        del row["entry_at"]  # the user may know when the shares were bought
    if stored is None and trade.rec_id:
        row |= {"related_rec_id": trade.rec_id, "rec_influence_kind": trade.influence}
    return row if stored else {**row, **others}
