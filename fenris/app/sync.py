"""The one list of steps that the monitor runs all the time, and `fenris sync` once."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from fenris.advice import sync as storage_recs
from fenris.alerts import sync as alerting
from fenris.app import reader_state
from fenris.core import files
from fenris.core.figures import count
from fenris.core.problems import FenrisError
from fenris.core.state.database import recall
from fenris.core.sync import SyncRun
from fenris.core.times import seconds
from fenris.databases.results import PATIENT_SECONDS
from fenris.drift import sync as embedding
from fenris.drives.fleet import sync as fleet
from fenris.drives.machine import sampling
from fenris.drives.sata import sync as corrections
from fenris.recs import sync as reconcile

SAMPLE_EVERY = 15 * 60
JUST_SAMPLED = 10 * 60
RESEND_EVERY = 30
LOCK_PATIENCE = 120.0


class SyncStep(NamedTuple):
    name: str
    run: Callable[[SyncRun], None]
    every: int = 0  # seconds between runs in the monitor; 0: whenever anything has changed


def _sample(run: SyncRun) -> None:
    loaded, workspace = run.reader.settings(), run.workspace
    wanted = loaded.settings.drives.sample and not loaded.broken and not run.dry_run
    if not wanted or not workspace.is_real(loaded.settings):
        return
    with workspace.state.writing() as db:
        paused, last = recall(db, "paused"), recall(db, "sampled_at") or 0
    if paused or (run.in_monitor and 0 <= seconds(workspace.now()) - last < JUST_SAMPLED):
        return
    collected = sampling.collect(workspace, loaded.settings)
    run.note_change(f"sampled {count(len(collected.samples), 'drive')}")


def _save_cache(run: SyncRun) -> None:
    if not run.dry_run:
        reader_state.save_cache(run.reader, run.report)


STEPS = (
    SyncStep("sample", _sample, SAMPLE_EVERY),
    SyncStep("read Prometheus", fleet.read_prometheus, SAMPLE_EVERY),
    SyncStep("correct", corrections.correct),
    SyncStep("revive", reconcile.revive),
    SyncStep("reconcile", reconcile.reconcile),
    SyncStep("advise", storage_recs.advise),
    SyncStep("export", fleet.export_own, SAMPLE_EVERY),
    SyncStep("embed", embedding.embed, SAMPLE_EVERY),
    SyncStep("alert", alerting.alert),
    SyncStep("notify", alerting.notify, RESEND_EVERY),
    SyncStep("cache", _save_cache),
)


def run_steps(run: SyncRun, steps: Sequence[SyncStep], patience: float) -> dict[str, list[str]]:
    """Run the steps as the one elected process. Gives each step's failures."""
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
            reader_state.ask_databases(run.reader)
        run.reader.read_ahead()
        run_steps(run, STEPS, LOCK_PATIENCE)
        alerting.finish_sending(run)


def _make_root(run: SyncRun) -> None:
    """A workspace that a timer names was there when the timer was installed."""
    root = run.workspace.root
    if root.exists() or run.dry_run:
        return
    if any(timer.workspace == root for timer in run.workspace.platform.timers()):
        raise FenrisError(
            f"{root}, which the timer syncs, was moved or deleted; put it back, run "
            "`fenris service install` on its new place, or start anew with `fenris init`"
        )
    files.make_folder(root)
