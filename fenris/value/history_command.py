"""The command that shows each door's decisions and action rate, week by week."""

import click

from fenris.core.workspace import Workspace
from fenris.recs.commands import door_names
from fenris.recs.views import queue
from fenris.ui.output import say, show
from fenris.ui.reading import read_section, warn_of_problems
from fenris.value.section import ValueSection


@click.command()
@click.argument("door", required=False, shell_complete=door_names)
@click.option(
    "--weeks", type=click.IntRange(1, 1000), default=12, show_default=True, help="How far back."
)
@click.pass_obj
def history(workspace: Workspace, door: str | None, weeks: int) -> None:
    """Print decisions and the action rate, week by week."""
    from fenris.recs.lookup import find_door
    from fenris.value.views import detail as door_detail

    section = read_section(workspace, ValueSection, patient=False)
    doors = section.doors
    if door:
        name = find_door(section.trades.recs, door).name
        doors = tuple(each for each in doors if each.name == name)
    if doors:
        pages = [door_detail.history(each, section, weeks, listed=True) for each in doors]
        show(block for page in pages for block in page)
    else:
        say(f"recs: {queue.HINT}")
    warn_of_problems()
