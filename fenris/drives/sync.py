"""The drives' steps of a sync."""

from fenris.core.figures import count
from fenris.core.state.database import recall
from fenris.core.times import seconds
from fenris.drives.fleet import sync as fleet
from fenris.drives.machine import sampling
from fenris.drives.sata import sync as corrections
from fenris.engine.sync import SAMPLE_EVERY, SyncRun, SyncStep

JUST_SAMPLED = 10 * 60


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


STEPS = (
    SyncStep("sample", _sample, SAMPLE_EVERY),
    SyncStep("read Prometheus", fleet.read_prometheus, SAMPLE_EVERY),
    SyncStep("correct", corrections.correct),
    SyncStep("export", fleet.export_own, SAMPLE_EVERY),
)
