"""The systemd settings that turn on I/O accounting for services and for users' apps."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from fenris.linux.pseudo_files import names_in, read

# The name tells the files that came with the service, and go with it, from the user's own.
SERVICES_FILE, USERS_FILE = "fenris.conf", "io-accounting.conf"
PLACES = ("usr/lib/systemd", "etc/systemd")  # a file in the second overrides its namesake
ON = {"1", "yes", "true", "on", "io"}


@dataclass(frozen=True)
class Setting:
    """One systemd setting, which Fenris has the user add as a drop-in file."""

    file: str  # the configuration file that the drop-in extends
    section: str
    key: str
    value: str

    def path(self, name: str) -> str:
        return f"etc/systemd/{self.file}.d/{name}"

    def command(self, name: str) -> str:
        """Return the shell command that installs this setting as a drop-in of that name."""
        text = shlex.quote(rf"[{self.section}]\n{self.key}={self.value}\n")
        return f"printf {text} | sudo install -Dm644 /dev/stdin /{self.path(name)}"

    def is_made(self, root: Path) -> bool:
        """Whether the setting is on, in whichever file. As in systemd, the last value counts."""
        files = [str(root / place / self.file) for place in PLACES]
        drop_ins = {name: f"{file}.d/{name}" for file in files for name in names_in(f"{file}.d")}
        in_order = [drop_ins[name] for name in sorted(drop_ins) if name.endswith(".conf")]
        text = "\n".join(read(file) for file in (*files, *in_order))
        values = re.findall(rf"^ *{self.key} *=(.*)", text, re.MULTILINE)
        return bool(values) and not ON.isdisjoint(values[-1].lower().split())


SYSTEM = Setting("system.conf", "Manager", "DefaultIOAccounting", "yes")
USERS = Setting("user.conf", "Manager", "DefaultIOAccounting", "yes")
DELEGATION = Setting("system/user@.service", "Service", "Delegate", "cpu io memory pids")
SETTINGS = (SYSTEM, DELEGATION, USERS)


def commands_to_add(root: Path) -> list[str]:
    return [setting.command(SERVICES_FILE) for setting in SETTINGS if not setting.is_made(root)]


def added(root: Path) -> list[Path]:
    """Return the drop-ins that were installed together with the system timer."""
    paths = (setting.path(SERVICES_FILE) for setting in SETTINGS)
    return [Path("/", path) for path in paths if (root / path).exists()]
