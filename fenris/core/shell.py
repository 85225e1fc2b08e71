"""Commands for the user to paste into bash, zsh or fish.

Messages, also those that are stored, say plain `fenris ...` or `sudo fenris ...`. Only the process
that shows one knows how Fenris was started and on which workspace, so it is completed then."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fenris.core.text import shell_word

PACKAGE = Path(__file__).absolute().parents[1]
_CODE_SPAN = re.compile(r"`[^`]+`")
_FENRIS = re.compile(r"(?:^|(?<=\| ))(?P<sudo>sudo )?fenris(?P<own_dir>(?= --dir ))?(?= |$)")


class Shown(NamedTuple):
    """The workspace that is on the screen."""

    root: Path
    is_default: bool  # a bare `fenris` opens it


_shown: Shown | None = None


@contextmanager
def showing(workspace: Shown) -> Iterator[None]:
    global _shown
    before, _shown = _shown, workspace
    try:
        yield
    finally:
        _shown = before


def runnable(command: str) -> str:
    """The command, such that it starts this Fenris on the workspace that is shown."""
    return _FENRIS.sub(partial(_start, _shown), command) if _shown else command


def for_cron(command: str) -> str:
    """cron, like sudo, has a PATH of its own and none of the user's variables."""
    return runnable(f"sudo {command}").removeprefix("sudo ")


def with_runnable_commands(text: str) -> str:
    if "`" not in text or "fenris" not in text:
        return text
    return _CODE_SPAN.sub(lambda span: f"`{runnable(span[0].strip('`'))}`", text)


def shell_path(path: str | Path) -> str:
    home = os.path.expanduser("~") + "/"
    # Under sudo, ~ is not the home of the shell that will read it.
    if os.geteuid() != 0 and str(path).startswith(home):
        return "~/" + shell_word(str(path).removeprefix(home))
    return shell_word(str(path))


def _start(shown: Shown, found: re.Match[str]) -> str:
    as_root = bool(found["sudo"])
    words = ["sudo", _program(as_root)] if as_root else [_program(as_root)]
    # sudo drops FENRIS_DIR and XDG_DATA_HOME.
    if found["own_dir"] is None and (as_root or not shown.is_default):
        words += ["--dir", shell_path(shown.root)]
    return " ".join(words)


def _program(as_root: bool) -> str:
    """sudo has a PATH of its own, and finds no package through PYTHONPATH or in a user's home."""
    import shutil
    import site
    import sysconfig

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
