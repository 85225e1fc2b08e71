"""Commands for the weights of signals: reading them, and answering proposals."""

import click

from fenris.core.figures import significant
from fenris.core.workspace import Workspace
from fenris.ui.document import Grid
from fenris.ui.options import completing, json_option
from fenris.ui.output import say, show, show_json, warn
from fenris.ui.reading import read_section, warn_of_problems
from fenris.value.section import ValueSection

proposal_ids = completing(
    ValueSection, lambda section: (p.id for door in section.doors for p in door.proposals)
)
approval_ids = completing(
    ValueSection,
    lambda section: (each.approval.id for door in section.doors for each in door.reverts),
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def weights(ctx: click.Context, as_json: bool) -> None:
    """Print each door's signal weights, for generators to read."""
    if as_json and ctx.invoked_subcommand not in (None, "history"):
        warn(f"weights {ctx.invoked_subcommand} prints no JSON; leave out --json")
    if ctx.invoked_subcommand is not None:
        return
    section = read_section(ctx.obj, ValueSection)
    doors = {d.name: {s.name: 1.0 for s in d.signals} | d.weights for d in section.doors}
    rows = [
        (door, name, significant(w, 3)) for door, own in doors.items() for name, w in own.items()
    ]
    if as_json:
        show_json(doors)
    elif rows:
        show([Grid(("area", "signal", "weight"), rows, 2)])
    else:
        say("no weights yet: no rec names a signal in signals_fired")
    warn_of_problems()


@weights.command()
@click.argument("id_", metavar="ID", shell_complete=proposal_ids)
@click.pass_obj
def approve(workspace: Workspace, id_: str) -> None:
    """Apply a proposal from `fenris analyze`, and print every weight that moves."""
    from fenris.value import approvals
    from fenris.value.views.proposals import receipt

    section = read_section(workspace, ValueSection)
    show(receipt(approvals.approve(workspace, section, approvals.find_proposal(section, id_))))


@weights.command()
@click.argument("id_", metavar="ID", shell_complete=proposal_ids)
@click.pass_obj
def reject(workspace: Workspace, id_: str) -> None:
    """Turn a proposal down. Only newer evidence can propose again."""
    from fenris.value import approvals
    from fenris.value.views.proposals import receipt

    section = read_section(workspace, ValueSection)
    show(receipt(approvals.reject(workspace, section, approvals.find_proposal(section, id_))))


@weights.command()
@click.argument("id_", metavar="[ID]", required=False, shell_complete=approval_ids)
@click.pass_obj
def revert(workspace: Workspace, id_: str | None) -> None:
    """Take back an approval: the newest, or the one with this id or signal."""
    from fenris.value import approvals
    from fenris.value.views.proposals import receipt

    section = read_section(workspace, ValueSection)
    show(receipt(approvals.revert(workspace, section, approvals.find_revert(section, id_))))


@weights.command()
@json_option
@click.pass_context
def history(ctx: click.Context, as_json: bool) -> None:
    """List every approval, rejection and revert, oldest first."""
    from fenris.value.json import weight_history_document
    from fenris.value.views.proposals import history_blocks

    section = read_section(ctx.obj, ValueSection)
    follows_json = ctx.parent is not None and ctx.parent.params["as_json"]
    if as_json or follows_json:
        show_json(weight_history_document(section))
    elif blocks := [block for door in section.doors for block in history_blocks(door)]:
        show(blocks)
    else:
        say("no proposal has been answered yet; `fenris analyze` lists the open ones")
    warn_of_problems()
