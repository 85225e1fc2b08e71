"""Installing and removing the systemd timer that runs `fenris sync`."""

import contextlib
import grp
import os
import pwd
import shlex
import stat
import sys
from pathlib import Path
from string import Template

from fenris.core import files
from fenris.core.problems import FenrisError, Unreachable
from fenris.core.shell import for_cron, shell_path
from fenris.core.system import IS_LINUX
from fenris.core.workspace import Workspace
from fenris.drives.machine.current import platform_of
from fenris.service import units
from fenris.service.units import SCRIPT, SERVICE, SYSTEM_UNITS, TIMER, user_units

SPOOL = "/run/fenris"
# These run before the unit files are deleted. The timer's state is the stamp of its last run.
STOP_COMMANDS = (f"disable --now {TIMER}", f"stop {SERVICE}", f"clean --what=state {TIMER}")
FORGET_FAILURE = "reset-failed 'fenris.*'"  # a pattern, as a name that has not failed is an error


def install_for_user(workspace: Workspace) -> list[Path]:
    """Write and start the user timer, and return its files. If systemd refuses, undo that."""
    _refuse_off_linux()
    if units.sudo_caller():
        remedy = "run it without sudo, or add --system for a timer that reads SMART as root"
        raise FenrisError(f"a user timer can't be installed under sudo; {remedy}")
    files.make_folder(workspace.root)
    texts = {SERVICE: _service(workspace, ""), TIMER: _template(TIMER)}
    before = {path: path.read_bytes() for path in _user_files()}
    try:
        written = _write(user_units(), texts)
        for words in ("daemon-reload", f"enable --now {TIMER}", f"start --no-block {SERVICE}"):
            _user_systemctl(words)
    except FenrisError as error:
        _restore(before)
        if not isinstance(error, Unreachable):
            raise
        sync = for_cron("fenris sync")
        remedy = f"with no systemd user session, run `{sync}` from cron every 15 minutes"
        raise FenrisError(f"{error}; {remedy}") from error
    return written


def remove_for_user() -> list[Path]:
    """Remove the user timer, even if systemd can't be reached, and return the deleted files.

    Under sudo nothing is removed, since root can't stop the caller's timer.
    """
    found = [] if units.sudo_caller() else _user_files()
    if found:
        _try_user_systemctl(*STOP_COMMANDS)
        for path in (*found, user_units() / "timers.target.wants" / TIMER):
            with files.explained(path):
                path.unlink(missing_ok=True)
        _try_user_systemctl("daemon-reload", FORGET_FAILURE)
    return found


def write_for_system(workspace: Workspace, folder: Path) -> list[Path]:
    """Write the system timer's files to `folder`, for the user to read and then install."""
    _refuse_off_linux()
    files.make_folder(workspace.root)
    owner = workspace.root.stat().st_uid
    if owner == 0:
        cause = f"root must not run Fenris on a timer, and owns {workspace.root}"
        remedy = "run this as the user who will use it, or give --dir a workspace of theirs"
        raise FenrisError(f"{cause}; {remedy}")
    try:
        user = workspace.root.owner()
    except KeyError:
        user = str(owner)
    privileged = f"User={user}\nExecStartPre=+{units.SYSTEM_SCRIPT}\n"
    texts = {SERVICE: _service(workspace, privileged), TIMER: _template(TIMER)}
    if folder.is_relative_to(workspace.state.folder):
        files.make_folder(workspace.state.folder, private=True)
        files.make_private(workspace.state.folder)
    files.make_folder(folder, private=True)
    _refuse_shared_folder(folder, owner)
    return _write(folder, {**texts, SCRIPT: _template(SCRIPT)})


def _refuse_off_linux() -> None:
    if not IS_LINUX:
        remedy = f"run `{for_cron('fenris sync')}` from cron every 15 minutes"
        raise FenrisError(f"the timer is systemd's, which only Linux has; {remedy}")


def _refuse_shared_folder(folder: Path, owner: int) -> None:
    """Raise if another user could swap the script in this folder before root installs it."""
    place = folder.resolve()
    for step in (place, *place.parents):
        found = step.stat()
        # In a sticky folder, such as /tmp, nobody can move another user's files.
        is_guarded = step != place and found.st_mode & stat.S_ISVTX
        is_foreign = found.st_uid not in (0, owner, os.geteuid())
        if is_foreign or (_others_may_write(found) and not is_guarded):
            cause = f"others can write to {step}, and so could change what root is to install"
            raise FenrisError(f"{cause}; give --output a folder that only you can change")


def _others_may_write(found: os.stat_result) -> bool:
    """Whether anyone but the owner may write. The owner's private group does not count."""
    if found.st_mode & stat.S_IWOTH:
        return True
    if not found.st_mode & stat.S_IWGRP:
        return False
    try:
        group, user = grp.getgrgid(found.st_gid), pwd.getpwuid(found.st_uid)
    except KeyError:
        return True
    is_own_group = group.gr_name == user.pw_name and set(group.gr_mem) <= {user.pw_name}
    return not is_own_group


def commands_to_install_system(workspace: Workspace, folder: Path) -> list[str]:
    """Return the commands for the user to run, since Fenris itself never calls sudo."""
    service, timer, script = (shell_path(folder / name) for name in (SERVICE, TIMER, SCRIPT))
    platform = platform_of(workspace)
    replaces = any(not t.is_system and t.workspace == workspace.root for t in platform.timers())
    return [
        *(_commands_to_remove_user() if replaces else ()),
        f"sudo install -D -o root -g root -m 755 {script} {units.SYSTEM_SCRIPT}",
        f"sudo install -o root -g root -m 644 {service} {timer} {SYSTEM_UNITS}",
        *platform.accounting().commands,
        "sudo systemctl daemon-reload",
        f"sudo systemctl enable --now {TIMER}",
        f"sudo systemctl start {SERVICE}",
    ]


def commands_to_remove_system(workspace: Workspace) -> list[str]:
    installed = SYSTEM_UNITS / TIMER, SYSTEM_UNITS / SERVICE, units.SYSTEM_SCRIPT
    commands = [
        *(f"sudo systemctl {words}" for words in STOP_COMMANDS),
        f"sudo rm -f {_words(*installed)}",
        f"sudo rm -rf {SPOOL}",
    ]
    if added := platform_of(workspace).accounting().added:
        folders = (path.parent for path in added)
        commands.append(f"sudo rm {_words(*added)}")
        commands.append(f"sudo rmdir --ignore-fail-on-non-empty {_words(*folders)}")
    return [*commands, "sudo systemctl daemon-reload", f"sudo systemctl {FORGET_FAILURE}"]


def _commands_to_remove_user() -> list[str]:
    return [
        *(f"systemctl --user {words}" for words in STOP_COMMANDS),
        f"rm {_words(*_user_files())}",
        "systemctl --user daemon-reload",
    ]


def _user_files() -> list[Path]:
    return [path for name in (TIMER, SERVICE) if (path := user_units() / name).exists()]


def _restore(before: dict[Path, bytes]) -> None:
    if not before:
        remove_for_user()
    for path, content in before.items():
        files.update(path, content)


def _words(*paths: Path) -> str:
    return " ".join(map(shell_path, paths))


def _service(workspace: Workspace, privileged: str) -> str:
    python, root = units.quoted(sys.executable), units.quoted(workspace.root)
    return Template(_template(SERVICE)).substitute(privileged=privileged, python=python, root=root)


def _template(name: str) -> str:
    return (units.TEMPLATES / name).read_text(encoding="utf-8")


def _write(folder: Path, texts: dict[str, str]) -> list[Path]:
    for name, text in texts.items():
        files.replace(folder / name, os.fsencode(text), private=True)
    return [folder / name for name in texts]


def _user_systemctl(words: str) -> None:
    units.run("systemctl", "--user", *shlex.split(words))


def _try_user_systemctl(*commands: str) -> None:
    for words in commands:
        with contextlib.suppress(Unreachable):
            _user_systemctl(words)
