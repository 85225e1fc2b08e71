"""For `doctor`: the files of each door that are not among its recs."""

import os

from fenris.core.workspace import Workspace
from fenris.recs.doors import door_specs, taken_folders
from fenris.recs.section import RecsSection
from fenris.recs.store.passed_over import FileReason, others_in
from fenris.recs.store.subfolders import is_markdown

PassedOver = dict[FileReason, list[str]]  # paths within the door; a folder's ends in a slash


def passed_over(workspace: Workspace, section: RecsSection) -> dict[str, PassedOver]:
    specs = door_specs(workspace, section.settings)
    taken = taken_folders(workspace, section.settings, specs)
    used = {rec.path for door in section.doors for rec in door.recorded if rec.path}
    faulty = {problem.file for problem in section.problems}
    doors: dict[str, PassedOver] = {}
    for spec in specs:
        for folder in spec.folders:
            deep = bool(spec.settings.subfolders)
            for reason, path in others_in(folder, used, faulty, taken, deep):
                # The workspace's own folder is the inbox's only for its markdown.
                if folder != workspace.root or is_markdown(path) or reason is FileReason.MISNAMED:
                    name = os.path.relpath(path, folder) + ("/" if os.path.isdir(path) else "")
                    doors.setdefault(spec.name, {}).setdefault(reason, []).append(name)
    return doors
