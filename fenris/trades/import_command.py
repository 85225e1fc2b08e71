"""The command that imports brokers' exports."""

from pathlib import Path

import click

from fenris.core.workspace import Workspace
from fenris.trades.options import naming_options, other_columns, set_option
from fenris.trades.section import TradesSection
from fenris.ui.output import say, show
from fenris.ui.reading import read_section, warn_of_problems


@click.command("import")
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--restore", is_flag=True, help="Bring back their trades that you removed.")
@set_option
@click.pass_obj
def import_(
    workspace: Workspace,
    paths: tuple[Path, ...],
    dry_run: bool,
    restore: bool,
    pairs: tuple[str, ...],
) -> None:
    """Import a broker's CSV export as trades.

    From Interactive Brokers, Schwab, Fidelity, Robinhood or Trading 212. Fills are paired first
    in, first out. Exports may overlap, and come in any order.
    """
    from fenris.trades.importing import import_trades, one_import_at_a_time
    from fenris.trades.views.imported import import_blocks

    # The journal is read under the lock too, so that it has the trades of an import just before.
    with naming_options(), one_import_at_a_time(workspace, dry_run=dry_run):
        section = read_section(workspace, TradesSection)
        imported = import_trades(
            workspace, section, paths, dry_run=dry_run, restore=restore, others=other_columns(pairs)
        )
    show(import_blocks(imported))
    if any(each.suggestion for each in imported.trades):
        say("To link one: `fenris trade link TRADE --rec REC`")
    if dry_run:
        say("This was a dry run: nothing was written.")
    warn_of_problems()
