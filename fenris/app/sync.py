"""The one list of steps that the monitor runs all the time, and `fenris sync` once."""

from collections.abc import Sequence
from contextlib import nullcontext

from fenris.alerts import sync as alerting
from fenris.core import files
from fenris.core.context import PATIENT_SECONDS
from fenris.core.problems import FenrisError
from fenris.core.subjects import subjects
from fenris.drives.machine.current import platform_of
from fenris.engine.sync import SyncRun, SyncStep

LOCK_PATIENCE = 120.0


def _save_cache(run: SyncRun) -> None:
    if not run.dry_run:
        _ = run.report  # Building the Report is what parses the inputs.
        run.reader.save_cache()


STEPS: tuple[SyncStep, ...] = (
    *(step for each in subjects() if each.steps for step in each.part(each.steps)),
    SyncStep("cache", _save_cache),
)


def run_steps(run: SyncRun, steps: Sequence[SyncStep], patience: float) -> dict[str, list[str]]:
    """Run the steps while holding the sync lock, and return each step's failures by its name."""
    failures = {}
    with nullcontext() if run.dry_run else run.workspace.state.sync_lock(patience):
        for step in steps:
            before = len(run.failures)
            with run.despite_failure():
                step.run(run)
            failures[step.name] = run.failures[before:]
    return failures


def sync(run: SyncRun) -> None:
    """Run every step once. As of a future moment it is a dry run, since a real one would end
    snoozes before their time and store alerts that have not begun."""
    run.dry_run = run.dry_run or run.workspace.is_ahead
    _make_root(run)
    with files.never_making(run.workspace.root):
        if run.dry_run:
            run.reader.ask_databases(PATIENT_SECONDS)
        else:
            run.reader.retry_databases()
        run_steps(run, STEPS, LOCK_PATIENCE)
        alerting.finish_sending(run)


def _make_root(run: SyncRun) -> None:
    """Make the workspace, unless a timer names it, in which case it was moved or deleted."""
    root = run.workspace.root
    if root.exists() or run.dry_run:
        return
    if any(timer.workspace == root for timer in platform_of(run.workspace).timers()):
        raise FenrisError(
            f"{root}, which the timer syncs, was moved or deleted; put it back, run "
            "`fenris service install` on its new place, or start anew with `fenris init`"
        )
    files.make_folder(root)
