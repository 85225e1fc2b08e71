"""The trades, each with its currency and the rec that it means."""

from collections.abc import Mapping, Sequence

from fenris.core.context import Context
from fenris.core.figures import count
from fenris.core.result import Result, combined, problem_in
from fenris.core.text import NAMED, quoted
from fenris.recs.reading import DoorRecs
from fenris.recs.rules.rec import Rec
from fenris.trades.rules.links import recs_meant
from fenris.value.rules import value
from fenris.value.rules.value import Trade


def read_trades(
    context: Context, doors: Result[list[DoorRecs]], table: Result[Sequence[Trade] | None]
) -> Result[tuple[Trade, ...]]:
    """A trade that could mean either of two recs counts for neither."""

    def build() -> Result[tuple[Trade, ...]]:
        if not table.value:
            return combined((), [table])
        recs = [rec for door in doors.value for rec in door.recorded]
        shared = value.ambiguous(recs, table.value)
        meant = recs_meant(recs, {trade.rec_id for trade in table.value if trade.rec_id})
        ids: dict[str | None, str | None] = dict.fromkeys(shared)
        twice = value.shared_ids(recs)
        ids |= {
            name: value.reference(fit[0], twice) for name, fit in meant.items() if len(fit) == 1
        }
        trades = tuple(
            trade._replace(rec_id=ids[trade.rec_id]) if trade.rec_id in ids else trade
            for trade in value.with_written_currencies(table.value)
        )
        # While some recs can't be read, the one that a trade names may be among them.
        strays = [] if doors.unreadable else _strays(table.value, meant)
        return combined(trades, [table, *map(_shared_id, shared, shared.values()), *strays])

    return context.section("trades", (doors.value, doors.unreadable, table), build)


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
