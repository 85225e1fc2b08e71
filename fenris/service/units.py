"""What those who write and those who read Fenris's systemd units share."""

import os
import re
import subprocess
from pathlib import Path

from fenris.core.problems import Unreachable

SERVICE, TIMER, SCRIPT = "fenris.service", "fenris.timer", "fenris-smart"
SYSTEM_UNITS = Path("/etc/systemd/system")
SYSTEM_SCRIPT = Path("/usr/local/libexec") / SCRIPT
TIME_LIMIT = 30
STOPPED_BY_SELINUX = (
    "its Python could not be started, probably because SELinux lets no service run a program "
    "from that folder"
)
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}


def run(*command: str) -> str:
    """The output of one of systemd's programs."""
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
    """The plain user who has run this under sudo."""
    caller = os.environ.get("SUDO_USER")
    return caller if os.geteuid() == 0 and caller != "root" else None


def user_units() -> Path:
    """Under sudo they are the caller's, as the workspace is."""
    home = os.path.expanduser(f"~{sudo_caller() or ''}")
    return Path(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "systemd/user")


def quoted(text: str | Path) -> str:
    """One word of a unit's command line, in which systemd expands nothing."""
    return '"' + str(text).translate(str.maketrans(ESCAPES)) + '"'


def unquoted(word: str) -> str:
    plain = {escape: character for character, escape in ESCAPES.items()}
    inside = word.removeprefix('"').removesuffix('"')
    return re.sub("|".join(map(re.escape, plain)), lambda escape: plain[escape[0]], inside)
