"""What other tools leave in and beside their files that tells which statuses they take."""

import re
from pathlib import Path

import yaml

from fenris.core.decoding import decode, read_bytes
from fenris.core.figures import MB
from fenris.core.problems import BadInput

# Backlog.md's settings, by the level of their folder above a task in `backlog/tasks/`.
BACKLOG_SETTINGS = {1: "config.yml", 2: "backlog.config.yml"}

_ID_COMMENT = re.compile(r"---\r?\n# (\S+)\r?\n")


def is_bean(text: str, stem: str) -> bool:
    """Return whether Beans wrote the file. It puts the id in a comment and first in the name."""
    comment = _ID_COMMENT.match(text)
    return comment is not None and stem.startswith(comment[1])


def configured_statuses(task: str) -> list[str]:
    """Return the statuses that Backlog.md offers for the task, which no file may have yet."""
    folders = Path(task).absolute().parents
    for level, name in BACKLOG_SETTINGS.items():
        try:
            text = decode(read_bytes(folders[level] / name, MB)).text
            settings = yaml.load(text, yaml.BaseLoader)
        except (IndexError, BadInput, yaml.YAMLError, RecursionError):
            continue
        is_backlogs = isinstance(settings, dict) and "project_name" in settings
        if is_backlogs and isinstance(statuses := settings.get("statuses"), list):
            return [status for status in statuses if isinstance(status, str)]
    return []
