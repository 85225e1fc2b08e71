"""Fenris's systemd units: where they are, what their files say, and how systemd runs them."""

import getpass
import os
import re
import subprocess
from pathlib import Path

from fenris.core.problems import Unreachable
from fenris.drives.machine.platform import Timer, TimerFailure, TimerState
from fenris.linux.pseudo_files import read

SERVICE, TIMER, SCRIPT = "fenris.service", "fenris.timer", "fenris-smart"
SYSTEM_UNITS = Path("/etc/systemd/system")
SYSTEM_SCRIPT = Path("/usr/local/libexec") / SCRIPT
TEMPLATES = Path(__file__).with_name("templates")
TIME_LIMIT = 30
STOPPED_BY_SELINUX = (
    "its Python could not be started, probably because SELinux lets no service run a program "
    "from that folder"
)
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}

WORD = r'"(?:[^"\\]|\\.)*"|\S+'
COMMAND = re.compile(rf"^ExecStart=(?P<program>{WORD}).*? --dir (?P<dir>{WORD})", re.MULTILINE)
LINGER = "var/lib/systemd/linger"
SCRIPTS_PATH = ("usr/sbin", "usr/bin", "sbin", "bin")
PROPERTIES = "LoadState,ActiveState,Result,ExecMainStatus,InactiveEnterTimestamp,InvocationID"
LOG_LINES = 5
SELINUX_ENFORCING = "sys/fs/selinux/enforce"
NOT_EXECUTED = "203"
# By the service's Result, or by its exit status: see systemd.exec(5).
CAUSES = {
    "timeout": "it ran for too long, and was stopped",
    "oom-kill": "it ran out of memory",
    "signal": "it was killed",
    "core-dump": "it crashed",
    "start-limit-hit": "it was started too often",
    "0": "the step before Fenris failed",
    NOT_EXECUTED: "its Python could not be started",
    "217": "its user is not known",
}


def timers(root: Path) -> list[Timer]:
    """Return the installed timers, as their unit files describe them."""
    found = []
    for is_system, place in {True: SYSTEM_UNITS, False: user_units()}.items():
        folder = root / place.relative_to(place.anchor)
        if not os.path.isfile(folder / SERVICE):
            continue
        command = COMMAND.search(read(folder / SERVICE))
        timer = Timer(
            is_system=is_system,
            is_enabled=os.path.lexists(folder / "timers.target.wants" / TIMER),
            installed_at=int((folder / SERVICE).stat().st_mtime),
            program=Path(unquoted(command["program"])) if command else None,
            workspace=Path(unquoted(command["dir"])) if command else None,
        )
        found.append(timer)
    return found


def state(root: Path, timer: Timer) -> TimerState:
    """Ask systemd how the timer is doing."""
    scope = f"--{timer.kind}"
    try:
        timer_unit, service = _properties(scope, TIMER), _properties(scope, SERVICE)
    except Unreachable as error:
        return TimerState(unknown_because=str(error))
    has_failed = service["ActiveState"] == "failed"
    return TimerState(
        is_active=timer_unit["ActiveState"] == "active",
        is_whole=timer_unit["LoadState"] == service["LoadState"] == "loaded",
        needs_login=not timer.is_system and not (root / LINGER / getpass.getuser()).exists(),
        script=read(root / SYSTEM_SCRIPT.relative_to("/")) or None,
        has_smartctl=any((root / folder / "smartctl").exists() for folder in SCRIPTS_PATH),
        last_success=None if has_failed else service["InactiveEnterTimestamp"] or None,
        failure=_failure(root, service) if has_failed else None,
    )


def run(*command: str) -> str:
    """Run one of systemd's programs and return its output. Raise Unreachable if it fails."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=TIME_LIMIT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        cause = done.stderr.strip() or f"status {done.returncode}"
    raise Unreachable(f"`{' '.join(command)}` failed: {cause}")


def sudo_caller() -> str | None:
    """Return the name of the user who ran Fenris under sudo, if one did."""
    caller = os.environ.get("SUDO_USER")
    return caller if os.geteuid() == 0 and caller != "root" else None


def user_units() -> Path:
    """Return the folder of the user's units. Under sudo it is the caller's, like the workspace."""
    home = os.path.expanduser(f"~{sudo_caller() or ''}")
    return Path(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "systemd/user")


def quoted(text: str | Path) -> str:
    """Quote the text as one word of a unit's command line, in which systemd expands nothing."""
    return '"' + str(text).translate(str.maketrans(ESCAPES)) + '"'


def unquoted(word: str) -> str:
    plain = {escape: character for character, escape in ESCAPES.items()}
    inside = word.removeprefix('"').removesuffix('"')
    return re.sub("|".join(map(re.escape, plain)), lambda escape: plain[escape[0]], inside)


def has_systemd(root: Path) -> bool:
    """Whether systemd runs the machine, and is not merely installed."""
    return (root / "run/systemd/system").is_dir()


def _properties(scope: str, unit: str) -> dict[str, str]:
    shown = run("systemctl", scope, "show", f"--property={PROPERTIES}", unit)
    return dict.fromkeys(PROPERTIES.split(","), "") | dict(re.findall(r"(\w+)=(.*)", shown))


def _failure(root: Path, service: dict[str, str]) -> TimerFailure:
    result, status = service["Result"], service["ExecMainStatus"]
    if result == "exit-code" and status == NOT_EXECUTED and read(root / SELINUX_ENFORCING) == "1":
        cause = STOPPED_BY_SELINUX
    elif result == "exit-code":
        cause = CAUSES.get(status, f"it exited with status {status}")
    else:
        cause = CAUSES.get(result, f"systemd's word for it is {result}")
    return TimerFailure(service["InactiveEnterTimestamp"], cause, _log(service["InvocationID"]))


def _log(invocation: str) -> list[str]:
    match = f"_SYSTEMD_INVOCATION_ID={invocation}"
    try:
        return run("journalctl", "-q", "--output=cat", f"--lines={LOG_LINES}", match).splitlines()
    except Unreachable:  # as for a plain user, where the journal is not kept on disk
        return []
