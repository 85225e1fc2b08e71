"""Commands for the user to paste into bash, zsh or fish, and paths that are typed as in a shell.

Messages, including stored ones, say plain `fenris ...` or `sudo fenris ...`. Only the process that
shows a message knows how Fenris was started and on which workspace, so it completes them.
"""

import glob
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fenris.core.problems import BadInput
from fenris.core.text import shell_word

PACKAGE = Path(__file__).absolute().parents[1]
_CODE_SPAN = re.compile(r"`[^`]+`")


class Shown(NamedTuple):
    """The workspace that is on the screen."""

    root: Path
    is_default: bool  # a bare `fenris` opens it


_shown: Shown | None = None


@contextmanager
def showing(workspace: Shown) -> Iterator[None]:
    """Within this block, commands are completed for the given workspace."""
    global _shown
    before, _shown = _shown, workspace
    try:
        yield
    finally:
        _shown = before


def runnable(command: str) -> str:
    """Complete a command, so that it starts this Fenris on the workspace that is shown."""
    if (shown := _shown) is None:
        return command
    return "| ".join(_completed(step, shown) for step in command.split("| "))


def for_cron(command: str) -> str:
    """Complete a command for cron, which like sudo has its own PATH and environment."""
    return runnable(f"sudo {command}").removeprefix("sudo ")


def with_runnable_commands(text: str) -> str:
    """Complete each Fenris command that the text quotes in backticks."""
    if "`" not in text or "fenris" not in text:
        return text
    return _CODE_SPAN.sub(lambda span: f"`{runnable(span[0].strip('`'))}`", text)


def shell_path(path: str | Path) -> str:
    """Quote a path for a shell, with `~` for the home folder."""
    home = os.path.expanduser("~") + "/"
    # Under sudo, ~ is not the home of the shell that will read it.
    if os.geteuid() != 0 and str(path).startswith(home):
        return "~/" + shell_word(str(path).removeprefix(home))
    return shell_word(str(path))


def _completed(command: str, shown: Shown) -> str:
    """Return one step of a pipeline, with the program's path and `--dir` where they are needed."""
    as_root = command.startswith("sudo ")
    program, space, arguments = command.removeprefix("sudo ").partition(" ")
    if program != "fenris":
        return command
    words = ["sudo", _program(as_root)] if as_root else [_program(as_root)]
    # sudo drops FENRIS_DIR and XDG_DATA_HOME, so root is always told the folder.
    if not arguments.startswith("--dir ") and (as_root or not shown.is_default):
        words += ["--dir", shell_path(shown.root)]
    return " ".join(words) + space + arguments


def _program(as_root: bool) -> str:
    """Return the words that start this Fenris.

    sudo has a PATH of its own, and finds no package through PYTHONPATH or in a user's home.
    """
    script, found = Path(sysconfig.get_path("scripts"), "fenris"), shutil.which("fenris")
    is_on_path = found is not None and any(
        os.path.realpath(found) == os.path.realpath(own) for own in (script, sys.argv[0])
    )
    if is_on_path and not as_root:
        return "fenris"
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if site.ENABLE_USER_SITE and site.USER_SITE in sys.path:
        folders.append(site.USER_SITE)
    folders = [os.path.abspath(folder) for folder in folders if folder]
    if script.exists() and not folders:
        return shell_path(os.path.abspath(found) if found and is_on_path else script)
    search = os.pathsep.join(dict.fromkeys([str(PACKAGE.parent), *folders]))
    return f"env PYTHONPATH={shell_word(search)} {shell_path(sys.executable)} -P -m fenris"


def typed_paths(text: str) -> list[Path]:
    """Return the files that the text names, expanding `~` and wildcards as a shell does."""
    if not text.strip():
        raise BadInput("give the path of a file")
    # One path needs no quotes, whatever it holds.
    if found := _matching_files(text.strip()):
        return found
    try:
        names = shlex.split(text)
    except ValueError:
        names = [text]
    paths: list[Path] = []
    for name in names:
        if not (found := _matching_files(name)):
            raise BadInput(f"there is no file {os.path.abspath(os.path.expanduser(name))}")
        paths += found
    return list(dict.fromkeys(paths))


def _matching_files(name: str) -> list[Path]:
    name = os.path.expanduser(name)
    matches = [name] if os.path.isfile(name) else sorted(glob.glob(name))
    return [Path(match).absolute() for match in matches if os.path.isfile(match)]
