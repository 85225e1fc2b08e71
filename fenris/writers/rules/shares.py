"""A drive's writers, and whether one program wrote enough of its bytes to be blamed for them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

UNATTRIBUTED = "unattributed"
OTHERS = "other programs"
SYSTEM_SERVICES, USER_SESSIONS, MACHINES = "system services", "user sessions", "containers and VMs"
KERNEL, FS_JOURNAL = "the kernel", "the file system's journal"
# Bytes under these names could be any program's.
NAMELESS = frozenset({UNATTRIBUTED, SYSTEM_SERVICES, USER_SESSIONS, MACHINES, KERNEL, FS_JOURNAL})
# A rise at least doubles the writes, so its cause wrote half of them; a week can begin before it.
BLAMED_FROM = Fraction(1, 3)


class Writer(NamedTuple):
    """The bytes recorded under one name."""

    name: str
    bytes: int
    estimated: bool = False


class BlindSpot(NamedTuple):
    """Why some bytes have no writer, and the commands that fix that, if there are any."""

    cause: str
    remedy: str = ""
    commands: tuple[str, ...] = ()


def is_program(name: str) -> bool:
    return name != OTHERS and name not in NAMELESS


def share(part: int, writers: Sequence[Writer]) -> Fraction:
    return Fraction(part, sum(writer.bytes for writer in writers) or 1)


def nameless_bytes(writers: Sequence[Writer]) -> int:
    return sum(writer.bytes for writer in writers if writer.name in NAMELESS)


def blamed(writers: Sequence[Writer]) -> Writer | None:
    """Return the top program, if it wrote at least a third of all the bytes."""
    programs = [writer for writer in writers if is_program(writer.name)]
    top = max(programs, key=lambda writer: writer.bytes, default=None)
    return top if top and share(top.bytes, writers) >= BLAMED_FROM else None
