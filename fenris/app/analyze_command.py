"""The command that says whether advice pays."""

import click

from fenris.core.workspace import Workspace
from fenris.ui.options import json_option
from fenris.ui.output import show, show_json
from fenris.ui.reading import read_report, warn_of_problems
from fenris.value.section import ValueSection


@click.command()
@json_option
@click.pass_obj
def analyze(workspace: Workspace, as_json: bool) -> None:
    """Print value, signals, proposals, accuracy and drift."""
    from fenris.app.json import analysis_document
    from fenris.value.views.analysis import analysis_blocks

    report = read_report(workspace)
    if as_json:
        show_json(analysis_document(report))
    else:
        show(analysis_blocks(report[ValueSection]))
        warn_of_problems()
