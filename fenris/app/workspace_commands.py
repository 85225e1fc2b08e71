"""Commands that keep a workspace going: init, sync, doctor and completion."""

import click

from fenris.core.workspace import Workspace
from fenris.engine.reader import Reader
from fenris.ui.output import fail, progress, say, show, warn
from fenris.ui.reading import read_report


@click.command()
@click.pass_obj
def init(workspace: Workspace) -> None:
    """Lay out the workspace, with a settings file to start from."""
    from fenris.app.maintenance import initialise

    for path in initialise(workspace):
        say(f"made {path}")
    say(f"the workspace is {workspace.root}; `fenris` opens the monitor on it")


@click.command()
@click.option("--dry-run", is_flag=True, help="Only list what would change.")
@click.option("--push", is_flag=True, help="Also send files that are ahead of their rows.")
@click.pass_obj
def sync(workspace: Workspace, dry_run: bool, push: bool) -> None:
    """Do once what the monitor does all the time."""
    from fenris.app import sync as steps
    from fenris.engine.sync import SyncRun

    run = SyncRun(Reader(workspace), dry_run, push, progress=progress)
    steps.sync(run)
    failures = (*run.failures, *run.outages)
    if not run.done and not failures:
        run.done.append("nothing to do")
    for text in run.done:
        say(f"dry run: {text}" if run.dry_run else text)
    if run.dry_run and not dry_run:
        warn("--now is in the future, so nothing was changed")
    for text in (*run.report.notices, *map(str, run.report.problems)):
        if not any(failure.rpartition(": ")[2] in text for failure in failures):
            warn(text)
    fail(*failures)


@click.command()
@click.option(
    "--repair", is_flag=True, help="Replace a damaged state.db with what can be read of it."
)
@click.pass_obj
def doctor(workspace: Workspace, repair: bool) -> None:
    """Check the drives' sources, the service, doors and files."""
    from fenris.app import maintenance
    from fenris.app.diagnosis import diagnose
    from fenris.app.doctor import doctor_blocks
    from fenris.app.repair import repair_lines

    if repair and (repaired := maintenance.repair(workspace)):
        for text in (*repair_lines(repaired), ""):
            say(text)
    elif repair:
        say("state.db is sound, and was left as it is\n")
    report = read_report(workspace)
    show(doctor_blocks(report, diagnose(workspace, report)))


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the completion script: eval "$(fenris completion bash)"."""
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "fenris", "_FENRIS_COMPLETE").source())
