"""Commands that journal trades."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from fenris.core.figures import money, monies
from fenris.core.problems import FenrisError
from fenris.core.workspace import Workspace
from fenris.recs.lookup import find_rec
from fenris.recs.options import rec_ids
from fenris.trades.import_command import import_
from fenris.trades.links import find_trade, recs_by_name
from fenris.trades.options import (
    COLUMNS,
    OPTIONS,
    naming_options,
    options_for,
    other_columns,
    set_option,
)
from fenris.trades.rules.trade import Influence, by_currency
from fenris.trades.section import TradesSection
from fenris.ui.options import TEXT, completing, json_option
from fenris.ui.output import say, show, show_json
from fenris.ui.reading import read_section, warn_of_problems

INFLUENCES = [kind.value for kind in Influence]
NOT_SAID = "unknown"
INFLUENCE_HELP = "Whether the rec caused the trade. Fenris never infers this."
trade_ids = completing(TradesSection, lambda section: (t.id for t in section.all))
open_trades = completing(
    TradesSection, lambda section: (t.id for t in section.all if t.pnl is None)
)
rec_option = click.option(
    "--rec", "rec_id", metavar="ID", shell_complete=rec_ids, help="The rec it relates to."
)


@click.group()
def trade() -> None:
    """Journal trades, so that Fenris can say whether acting paid."""


trade.add_command(import_)


@trade.command()
@click.argument("ticker", type=TEXT)
@rec_option
@click.option(
    "--influence",
    "rec_influence_kind",
    type=click.Choice(INFLUENCES, case_sensitive=False),
    help=INFLUENCE_HELP,
)
@options_for(*(column for column in OPTIONS if column != "ticker"))
@click.option("--id", type=TEXT, help="Its id. Default: a new one.")
@set_option
@click.pass_obj
def add(workspace: Workspace, /, rec_id: str | None, pairs: Sequence[str], **fields: Any) -> None:
    """Add a trade, and print its id."""
    from fenris.trades.editing import add_trade

    if fields["rec_influence_kind"] and rec_id is None:
        raise click.UsageError("--influence says how a rec bore on the trade; name it with --rec")
    values = _given(fields, pairs)
    section = read_section(workspace, TradesSection)
    rec = None if rec_id is None else find_rec(section.recs, rec_id)
    with naming_options():
        say(add_trade(workspace, section, values, rec).ids[0])


@trade.command()
@click.argument("id_", metavar="ID", shell_complete=open_trades)
@options_for("exit_price", "realized_pnl", "fees", "exit_at")
@set_option
@click.pass_obj
def close(workspace: Workspace, /, id_: str, pairs: Sequence[str], **fields: Any) -> None:
    """Close a trade, at an exit price or with its P&L."""
    from fenris.trades.editing import close_trade

    if fields["exit_price"] is None and fields["realized_pnl"] is None:
        raise click.UsageError("give --exit or --pnl")
    section = read_section(workspace, TradesSection)
    found = find_trade(section, id_, to_close=True)
    close_trade(workspace, section, found, _given(fields, pairs))
    _say_result(workspace, found.id, f"closed {found.id}")


@trade.command()
@click.argument("id_", metavar="ID", shell_complete=trade_ids)
@options_for(*OPTIONS)
@click.option(
    "--clear",
    multiple=True,
    type=click.Choice(list(COLUMNS)),
    help="Empty this; repeatable. With no exit and no pnl, the trade is open again.",
)
@set_option
@click.pass_obj
def edit(
    workspace: Workspace, /, id_: str, clear: Sequence[str], pairs: Sequence[str], **fields: Any
) -> None:
    """Correct a trade."""
    from fenris.trades.editing import edit_trade

    values = _given(fields, pairs)
    for flag in clear:
        if values.setdefault(COLUMNS[flag], None) is not None:
            raise click.UsageError(f"give --{flag} or --clear {flag}, not both")
    if not values:
        raise click.UsageError("say what to change, as with --qty 10")
    section = read_section(workspace, TradesSection)
    found = find_trade(section, id_)
    edit_trade(workspace, section, found, values)
    _say_result(workspace, found.id, f"changed {found.id}")


@trade.command()
@click.argument("id_", metavar="ID", shell_complete=trade_ids)
@click.argument("named", metavar="[REC]", required=False, shell_complete=rec_ids)
@rec_option
@click.option(
    "--influence",
    type=click.Choice([*INFLUENCES, NOT_SAID], case_sensitive=False),
    help=INFLUENCE_HELP,
)
@click.option("--unlink", is_flag=True, help="It relates to no rec.")
@click.pass_obj
def link(
    workspace: Workspace,
    id_: str,
    named: str | None,
    rec_id: str | None,
    influence: str | None,
    unlink: bool,
) -> None:
    """Link a trade to a rec, or say whether its rec caused it."""
    from fenris.trades.editing import link_trade
    from fenris.trades.views.trade import CAUSES

    if named and rec_id:
        raise click.UsageError("name the rec once")
    rec_id = rec_id or named
    if unlink == bool(rec_id or influence):
        raise click.UsageError("give a rec, --influence or both; or --unlink alone")
    section = read_section(workspace, TradesSection)
    found = find_trade(section, id_)
    if unlink:
        link_trade(workspace, section, found, None, None)
        say(f"{found.id} is linked to no rec")
        return
    its_rec = recs_by_name(section).get(found.rec_id)
    rec = find_rec(section.recs, rec_id) if rec_id else its_rec
    if rec is None:
        raise FenrisError(f"{found.id} is linked to no known rec; name one with --rec")
    kind = Influence(influence) if influence in INFLUENCES else None
    if influence is None and (rec == its_rec or found.rec_id is None):
        kind = found.influence
    link_trade(workspace, section, found, rec, kind)
    say(f"{found.id} is linked to {rec.id}: {CAUSES[kind]}")


@trade.command()
@click.argument("id_", metavar="ID", shell_complete=trade_ids)
@click.pass_obj
def remove(workspace: Workspace, id_: str) -> None:
    """Remove a trade, and print its row. No import brings it back unasked."""
    from fenris.trades.removing import remove_trade

    section = read_section(workspace, TradesSection)
    found = find_trade(section, id_)
    row = remove_trade(workspace, section, found).removed
    say(f"removed {found.id}, which was:")
    for line in row.splitlines():
        say(line)


@trade.command("list")
@json_option
@click.pass_obj
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the open trades, then the closed ones, newest first."""
    from fenris.trades.json import trade_document
    from fenris.trades.rules.history import newest_first
    from fenris.trades.views.trade import listing

    section = read_section(workspace, TradesSection)
    trades = newest_first(section.all)
    if as_json:
        show_json([trade_document(each) for each in trades])
    elif trades:
        show([listing(trades)])
        if totals := by_currency(trades):
            say(f"P&L of the closed trades: {monies(totals)}")
    else:
        say("no trades to show; `fenris trade add` and `fenris trade import` log them")
    warn_of_problems()


def _given(fields: Mapping[str, Any], pairs: Sequence[str]) -> dict[str, Any]:
    given = {name: value for name, value in fields.items() if value is not None}
    return given | other_columns(pairs)


def _say_result(workspace: Workspace, id_: str, done: str) -> None:
    section = read_section(workspace, TradesSection)
    saved = next((trade for trade in section.recorded if trade.id == id_), None)
    if saved and saved.pnl is not None:
        done += f"; its P&L is {money(saved.pnl, saved.currency)}"
    say(done)
    warn_of_problems()
