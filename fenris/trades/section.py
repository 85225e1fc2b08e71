"""The trades, each with its currency and the rec that it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fenris.core.conditions import DOOR_SUBJECTS
from fenris.core.context import Context
from fenris.core.figures import count
from fenris.core.report import Section
from fenris.core.result import Result, combined, problem_in
from fenris.core.text import NAMED, quoted
from fenris.recs.rules.rec import Rec
from fenris.recs.section import RecsSection
from fenris.trades.rules import trade as rules
from fenris.trades.rules.history import trades_as_of
from fenris.trades.rules.links import recs_meant
from fenris.trades.rules.trade import Trade


@dataclass(frozen=True, kw_only=True)
class TradesSection(Section):
    """The trades, and the recs that they may be linked to."""

    recs: RecsSection
    all: tuple[Trade, ...]
    recorded: tuple[Trade, ...]  # with all that came after `--now`, which a write must respect


def read(context: Context) -> Result[TradesSection]:
    recs, as_of = context[RecsSection], context.workspace.as_of
    found = _linked(context, recs, _read_table(context))
    made = trades_as_of(found.value, as_of) if as_of else found.value
    return combined(
        TradesSection(
            basis=context.basis, now=context.now, recs=recs, all=made, recorded=found.value
        ),
        [found],
    )


def _read_table(context: Context) -> Result[Sequence[Trade] | None]:
    if not context.has_table("trades"):
        return Result(None)
    from fenris.databases.table_reader import read_table
    from fenris.trades.store.table import TRADES

    return read_table(context, TRADES)


def _linked(
    context: Context, section: RecsSection, table: Result[Sequence[Trade] | None]
) -> Result[tuple[Trade, ...]]:
    """A trade that could mean either of two recs counts for neither."""
    recorded = [door.recorded for door in section.doors]
    some_unread = any(each.startswith(DOOR_SUBJECTS) for each in section.unreadable.subjects)

    def build() -> Result[tuple[Trade, ...]]:
        if not table.value:
            return combined((), [table])
        recs = [rec for door in section.doors for rec in door.recorded]
        shared = rules.ambiguous(recs, table.value)
        meant = recs_meant(recs, {trade.rec_id for trade in table.value if trade.rec_id})
        ids: dict[str | None, str | None] = dict.fromkeys(shared)
        twice = rules.shared_ids(recs)
        ids |= {
            name: rules.reference(fit[0], twice) for name, fit in meant.items() if len(fit) == 1
        }
        trades = tuple(
            trade._replace(rec_id=ids[trade.rec_id]) if trade.rec_id in ids else trade
            for trade in rules.with_written_currencies(table.value)
        )
        # While some recs can't be read, the one that a trade names may be among them.
        strays = [] if some_unread else _strays(table.value, meant)
        return combined(trades, [table, *map(_shared_id, shared, shared.values()), *strays])

    return context.memoized("trades", (recorded, some_unread, table), build)


def _shared_id(id_: str, doors: Sequence[str]) -> Result[None]:
    cause = f"{' and '.join(doors)} each have a rec {id_}, so its trades count for neither"
    return problem_in("trades", f"{cause}; write {doors[0]}/{id_}")


def _strays(trades: Sequence[Trade], meant: Mapping[str, Sequence[Rec]]) -> list[Result[None]]:
    unsure = {name for name, fitting in meant.items() if len(fitting) != 1}
    strays = [trade for trade in trades if trade.rec_id in unsure]
    messages = [_stray(trade, meant[trade.rec_id or ""]) for trade in strays[:NAMED]]
    if more := len(strays[NAMED:]):
        messages.append(f"{count(more, 'more trade')} with no such rec; mend the first to see them")
    return [problem_in("trades", message) for message in messages]


def _stray(trade: Trade, fitting: Sequence[Rec]) -> str:
    names = " and ".join(f"{rec.door}/{rec.id}" for rec in fitting[:NAMED])
    fault = f"fits {names}" if fitting else "is no rec's id"
    cause = f"trade {trade.id}: related_rec_id {quoted(trade.rec_id)} {fault}"
    remedy = "correct it or empty it (`fenris rec list --all` shows the ids)"
    return f"{cause}, so its P&L counts for no door; {remedy}"
