"""This module knows the drives that can lose data when a program asks who they are.

smartmontools' drivedb.h warns of that for Samsung's SpinPoint F4 EG. Its fixed firmware has the
same version as the faulty one, so no such drive is asked. The root script has the same pattern.
"""

import re

from fenris.drives.sample import NoReading

# Seagate sold the same drive as "ST2000DL004 HD204UI", which the kernel cuts to 16 characters.
UNSAFE_MODELS = re.compile(r"HD155UI|HD204UI|ST2000DL004")


class Unsafe(NoReading):
    def __init__(self) -> None:
        super().__init__(
            "it is not read, because a bug in this model's firmware can lose data when smartctl, "
            "hdparm or udisks asks it during a write; see "
            "https://www.smartmontools.org/wiki/SamsungF4EGBadBlocks"
        )


def is_unsafe(model: str | None) -> bool:
    return bool(UNSAFE_MODELS.search(model or ""))
