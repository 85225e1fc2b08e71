"""The step of a sync that embeds the new text of each door's corpus."""

from fenris.core.settings import resolve
from fenris.core.system import is_installed
from fenris.engine.sync import SAMPLE_EVERY, SyncRun, SyncStep


def embed(run: SyncRun) -> None:
    settings, root = run.reader.settings().settings, run.workspace.root
    local = resolve(settings.drift.model, root)
    is_local = local.is_dir() or settings.drift.model.startswith(("/", ".", "~"))
    model = str(local) if is_local else settings.drift.model
    folders = {name: resolve(d.corpus, root) for name, d in settings.doors.items() if d.corpus}
    for name, folder in folders.items():
        # The Report already lists a missing folder or extra as a problem.
        if folder.is_dir() and is_installed("embed") and not run.dry_run:
            from fenris.drift.corpus_text import embed_folder  # it needs numpy

            with run.despite_failure():
                embed_folder(run, name, folder, model)


STEPS = (SyncStep("embed", embed, SAMPLE_EVERY),)
