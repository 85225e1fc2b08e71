"""Turning the kernel's names for processes and cgroups into the names that people know."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fenris.core.text import one_line
from fenris.linux.pseudo_files import read_bytes
from fenris.writers.rules.shares import FS_JOURNAL, KERNEL, MACHINES, SYSTEM_SERVICES, USER_SESSIONS

NAME_LIMIT = 40
SHORT_ID = 12
NAME_BYTES = 15  # what the kernel keeps of the name of a process
ALIASES = {
    r"dockerd?|containerd.*|buildkit.*": "Docker",
    r"libpod-.*|podman|conmon": "Podman",
    r"kubepods.*|cri-containerd-.*|crio-.*|kubelet": "Kubernetes",
    r"machine-qemu.*|qemu-system.*|libvirtd": "virtual machines",
    r"systemd-journald?": "the journal",
    r"firefox.*|Isolated Web Co|Web Content|WebExtensions": "Firefox",
    r"(?:google-)?chrome.*": "Chrome",
    r"chromium.*": "Chromium",
    r"baloo.*|kde-baloo": "Baloo",
    r"tracker-(?:miner|extract).*|localsearch.*": "Tracker",
    r"postgres(?:ql)?": "PostgreSQL",
    r"jbd2/.*": FS_JOURNAL,
    r"kworker/.*": KERNEL,
}
# A group with one of these names holds whatever its user starts.
SESSIONS = re.compile(
    r"session-\w+|user|init|(?:vte|tmux|ptyxis)-spawn.*|sshd?|getty|run-[\w-]+|crond?"
    r"|.*(?:terminal|konsole|console|kitty|alacritty|wezterm|ghostty|foot|xterm|tilix|shell).*",
    re.IGNORECASE,
)
SLICES = {"system": SYSTEM_SERVICES, "user": USER_SESSIONS, "machine": MACHINES}
CONTAINER = re.compile(r"/(?P<engine>docker|libpod)[-/](?P<id>[0-9a-f]{12,})")
SHELLS = re.compile(r"(?:ba|da|a|z|k|c|tc|fi)?sh|nu")
# What these seem to write is the work of commands that they started and reaped.
STARTERS = re.compile(r"tmux.*|screen|sshd.*|init|crond?|sudo|su|login|xargs|timeout")

ENTRY_POINTS = re.compile(r"__main__\.py|index\.[cm]?js")
DESCRIPTOR = re.compile(r"/dev/stdin|/(?:dev|proc/(?:self|thread-self|\d+))/fd/(?P<number>\d+)")


@dataclass(frozen=True)
class Interpreter:
    """How to find the script in an interpreter's arguments. Each field is a regex."""

    program: str
    code: str  # the options that give code in place of a script
    valued: str  # the options whose value is the next argument
    module: str = r"(?!)"


INTERPRETERS = (
    Interpreter(
        r"(?:python|pypy)[\d.]*t?", r"-[a-zA-Z]*?c.*", r"-[WX]|--check.*", r"-[bBdEiIOPqsSuv]*m"
    ),
    Interpreter(r"node(?:js)?", r"-[ep]+|--(?:eval|print).*", r"-r|--(?:require|import|loader)"),
    Interpreter(r"(?:ruby|perl)[\d.]*", r"-[a-zA-Z0-9]*?[eE].*", r"-[IrC]"),
    Interpreter(r"php[\d.]*", r"-r", r"-[cd]"),
    Interpreter(
        SHELLS.pattern, r"-[a-z]*[cs][a-z]*|--command.*", r"[-+][a-z]*[oO]|--(?:rc|init-)file"
    ),
)


class GroupName(NamedTuple):
    name: str
    is_program: bool  # false for a session or a slice


class Command(NamedTuple):
    """What a process's name is made from. Its arguments may hold secrets, so it is not kept."""

    name: str  # the kernel's, cut to 15 bytes
    arguments: Sequence[str]
    group: str = "/"
    has_terminal: bool = False
    script_file: str | None = None  # behind the descriptor that it was given as its script


class Names:
    """Names cgroups and processes after the programs in them."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def of_group(self, path: str) -> GroupName:
        if container := CONTAINER.search(path):
            return GroupName(self._of_container(container["engine"], container["id"]), True)
        parts = [_unescaped(part) for part in path.strip("/").split("/")]
        for part in parts:
            if alias := _alias(_unit(part)):
                return GroupName(alias, True)
        # A service may make groups of its own beneath its unit's.
        units = [part for part in parts if part.endswith((".service", ".scope"))]
        last = units[-1] if units else parts[-1]
        unit = _unit(last)
        if last.endswith(".slice") or SESSIONS.fullmatch(unit):
            plain = USER_SESSIONS if "user.slice" in parts else _shown(unit)
            return GroupName(SLICES.get(unit, plain), False)
        return GroupName(_shown(unit), bool(units))

    def of_process(self, command: Command) -> str:
        """Return the name of the process's service, container or app.

        A command that a person typed, or a script that an app runs, gets its own name.
        """
        group = self.of_group(command.group)
        if not group.is_program:
            return own_name(command)
        is_app = re.search(r"/(?:app-|snap\.)[^/]*$", command.group) is not None
        is_typed = command.has_terminal and not CONTAINER.search(command.group)
        if is_typed or (is_app and _script(command)):
            return own_name(command)
        return group.name

    def _of_container(self, engine: str, identifier: str) -> str:
        """Return a container's name, or its short id, since only root can read the name."""
        try:
            if engine == "docker":
                file = self._root / "var/lib/docker/containers" / identifier / "config.v2.json"
                name = json.loads(read_bytes(file))["Name"].lstrip("/")
            else:
                file = self._root / "var/lib/containers/storage/overlay-containers/containers.json"
                names = {each["id"]: each["names"] for each in json.loads(read_bytes(file))}
                name, *_ = names[identifier]
        except (ValueError, LookupError, TypeError, AttributeError):
            name = identifier[:SHORT_ID]
        return _shown(f"{'Docker' if engine == 'docker' else 'Podman'} {name}")


def own_name(command: Command) -> str:
    """Name a process after its program or its script. No other argument is ever used."""
    program, script = _program(command.arguments), _script(command)
    if SHELLS.fullmatch(program):
        if script:
            return _shown(f"commands of {script}")
        has_code = "-c" in command.arguments or script_descriptor(command.arguments)
        is_typed = command.has_terminal and not has_code
        return f"commands typed in {program}" if is_typed else f"commands of {program}"
    if script:
        return _shown(script)
    if command.name == "systemd":
        return USER_SESSIONS if "--user" in command.arguments else SYSTEM_SERVICES
    if STARTERS.fullmatch(command.name):
        return _shown(f"commands of {command.name.partition(':')[0]}")
    return _alias(command.name) or program_name(command)


def program_name(command: Command) -> str:
    """Return the name of the process's script or program, with no alias applied."""
    # A program can write anything over its command line, so only the first word is trusted.
    word = _program(command.arguments).partition(" ")[0]
    is_cut = len(command.name) == NAME_BYTES and word.startswith(command.name)
    # The kernel names a program that was started from a descriptor by that number.
    is_number = command.name.isdigit() and word
    return _shown(_script(command) or (word if is_cut or is_number else command.name))


def script_descriptor(arguments: Sequence[str]) -> str | None:
    """Return the descriptor that the script is given as, in `bash /dev/fd/3` or `bash <(...)`."""
    found = DESCRIPTOR.fullmatch(_script_argument(arguments) or "")
    return (found["number"] or "0") if found else None


def _program(arguments: Sequence[str]) -> str:
    """Return the program's file name, without the dash that marks a login shell."""
    return next(iter(arguments), "").rpartition("/")[2].removeprefix("-")


def _script(command: Command) -> str | None:
    is_descriptor = script_descriptor(command.arguments)
    path = command.script_file if is_descriptor else _script_argument(command.arguments)
    return _script_name(path) if path else None


def _script_argument(arguments: Sequence[str]) -> str | None:
    """Return the script or module that an interpreter runs, directly or through a shebang."""
    program = _program(arguments)
    known = next((each for each in INTERPRETERS if re.fullmatch(each.program, program)), None)
    if known is None:
        return None
    rest = iter(arguments[1:])
    for argument in rest:
        if module := re.match(known.module, argument):
            return (argument[module.end() :] or next(rest, "")).removesuffix(".__main__")
        if argument == "-" or re.fullmatch(known.code, argument, re.DOTALL):
            return None
        if re.fullmatch(known.valued, argument):
            next(rest, None)
        elif not argument.startswith(("-", "+")):
            return argument
    return None


def _script_name(path: str) -> str:
    folder, _, name = path.rstrip("/").rpartition("/")
    if ENTRY_POINTS.fullmatch(name):
        return folder.rpartition("/")[2].strip(".") or name
    return name


def _unit(part: str) -> str:
    """Shorten a unit's name: `app-gnome-org.mozilla.firefox-4242.scope` becomes `firefox`."""
    name = re.sub(r"(?:@.*)?\.(?:service|scope|slice|mount|socket)$", "", part)
    if name.startswith("app-"):
        name = re.sub(r"^app-(?:(?:gnome|flatpak|kde)-)?|-(?:\d+|[0-9a-f]{16,})$", "", name)
        return name.rpartition(".")[2]
    return name.split(".")[1] if name.startswith("snap.") else name


def _unescaped(part: str) -> str:
    return re.sub(r"\\x([0-9a-f]{2})", lambda found: chr(int(found[1], 16)), part)


def _alias(name: str) -> str | None:
    matches = (known for pattern, known in ALIASES.items() if re.fullmatch(pattern, name, re.I))
    return next(matches, None)


def _shown(name: str) -> str:
    text = name.encode(errors="surrogateescape").decode(errors="replace")
    return one_line(text)[:NAME_LIMIT].strip() or "unnamed"
